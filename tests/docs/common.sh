# shellcheck shell=bash
# Takes the manual apart into $blocks, and moves to an empty folder.
set -euo pipefail
shopt -s nullglob

source_dir=$(realpath "$(dirname "$0")/../..")
source "$source_dir/scripts/common.sh"
pages=("$source_dir"/{README,CHANGELOG}.md "$source_dir"/docs/*.md)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
blocks=$work/blocks
mkdir "$blocks" "$work/here"
awk -v to="$blocks" -f "$source_dir/tests/docs/blocks.awk" "${pages[@]}"
cd "$work/here"

faults=0
fault() {
  echo "FAULT: $*" >&2
  faults=$((faults + 1))
}

# The commands of some shell blocks, one to a line.
shell_lines() {
  local block
  for block in "$@"; do
    sed -e :a -e '/\\$/{N;s/\\\n//;ba}' "$block" |
      if [[ $block == *.console ]]; then sed -n 's/^ *\$ //p'; else sed 's/^ *//'; fi
  done
}

# finish COUNT WHAT: a check that met nothing has stopped working.
finish() {
  (($1 > 0)) || die "the manual has no $2"
  ((faults == 0)) || die "$faults faults among $1 $2"
  say "checked $1 $2"
}
