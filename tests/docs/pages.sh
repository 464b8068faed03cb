#!/usr/bin/env bash
# Checks the manual's links, and that some test knows each of its blocks.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

for block in "$blocks"/*; do
  case $block in
    *.sh) bash -n "$block" || fault "${block##*/} is not a shell script" ;;
    *.prose | *.console | *.cpp | *.c | *.fortran | *.cmake | *.json | *.mtx | *.text) ;;
    *) fault "no test knows the language of block ${block##*/}; plain output is \"text\"" ;;
  esac
done

# As GitHub makes them.
anchors() {
  sed -n 's/^##* //p' "$blocks/$(basename "$1" .md).prose" | tr -cd '[:alnum:] _\n-' | tr 'A-Z ' 'a-z-'
}

links=0
for page in "${pages[@]}"; do
  prose=$blocks/$(basename "$page" .md).prose
  while IFS='#' read -r path anchor; do
    [[ $path == https:* ]] && continue
    links=$((links + 1))
    target=${page%/*}/${path:-${page##*/}}
    if [[ ! -e $target ]]; then
      fault "$page links to $path, which is missing"
    elif [[ -n $anchor ]] && ! grep -qxF -- "$anchor" <<<"$(anchors "$target")"; then
      fault "$page links to $path#$anchor, which is no heading"
    fi
  done < <(grep -oP '\]\(\K[^) ]+' "$prose")

  while read -r path; do
    [[ -e $source_dir/$path ]] || fault "$page names $path, which is missing"
  done < <(grep -oP '(?<![\w/<])(algorithms|blas|cmake|examples|perf|runtime|scripts|tests)/[\w/.-]*\w(?![\w*/.-]*[*{])' "$page")

  name=${page#"$source_dir"/}
  [[ $name == README.md ]] || grep -qF "]($name)" "$source_dir/README.md" ||
    fault "the README does not link to $name"
done

while read -r step; do
  grep -qF "\`$step\`" "$source_dir/docs/building.md" || fault "docs/building.md lacks the step $step"
done < <(grep -oP '(^ *|\|\| )(step|extra) \K[a-z][\w-]+' "$source_dir/scripts/bundle/check-gpu")
finish $links links
