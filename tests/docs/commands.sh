#!/usr/bin/env bash
# commands.sh TESELA PARSER [LAPACK] checks the `tesela` commands of the manual and of --help, and
# opens the manual's sample files. Each command is parsed as written. Those in shell blocks are then
# run, on one process and at small sizes.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

command=$1 parser=$2 lapack=${3:-}
export TESELA_PROFILES=$work/profiles
# These take long at any size, or need ranks, a GPU or public data.
only_parsed='^bench (all|.*--grid|.*--memory|.*--device)|--network|--import|c6'

parse() { "$parser" "$@"; }

run() {
  "$parser" "$@" || return
  [[ $* =~ $only_parsed ]] && return
  local words=("$1") size=1000
  [[ $1 == bench ]] && size=16,24
  while shift && (($# > 0)); do
    case $1 in
      --n) shift && words+=(--n "$size") ;;
      --random) shift && words+=(--random 300) ;;
      --peer) shift && [[ -e $lapack ]] && words+=(--peer "$lapack") ;;
      *) words+=("$1") ;;
    esac
  done
  case ${words[*]} in
    bench*) words+=(--repeat 1) ;;
    train*) words+=(--imitation-rounds 0 --search-rounds 0) ;;&
    train\ -*) words+=(--cases 4 --held-out 2) ;;
    profile*--show* | profile*--list*) ;;
    profile*) words+=(--seconds 0.1) ;;
  esac
  "$command" "${words[@]}"
}

# check run|parse takes lines, and leaves out launchers and other programs.
count=0
check() {
  local line
  while read -r line; do
    count=$((count + 1))
    eval "$line" </dev/null &>"$work/output" && continue
    # Prose names an option without the rest of its command.
    [[ $1 == parse && ${2:-} == partly ]] && grep -qE 'is required|requires|go together' "$work/output" && continue
    fault "$line"$'\n'"$(<"$work/output")"
  done < <(sed -nE -e "s/ \| tesela / PIPE $1 /" \
    -e "s/^((\w+=\S+ )*)([^#]*[ /])?tesela ([a-z-][^|&;]*).*/\1$1 \4/; T; s/ PIPE / | /; p")
}

# The tour starts with nothing, and leaves a stored profile and g.json for the other pages.
check run < <(shell_lines "$blocks"/tour-*.sh)

printf '%s\n' '%%MatrixMarket matrix coordinate real symmetric' '2 2 3' '1 1 2' '2 1 1' '2 2 2' >A.mtx
printf '%s\n' '%%MatrixMarket matrix array real general' '2 1' 3 3 >B.mtx
gzip --keep A.mtx
# Few machines let their power be read.
sed 's/"watts":null/"watts":50/' "$TESELA_PROFILES"/*.json | tee a.json b.json >node.json
tee a.dax b.dax >workflow.dax <<'END'
<adag><job id="a" name="a" runtime="2"/><job id="b" name="b" runtime="3"/>
<child ref="b"><parent ref="a"/></child></adag>
END
{
  echo 'JobID|User|JobName|State|Submit|Timelimit|ElapsedRaw|NNodes'
  for k in {10..59}; do echo "$k|u|relax|COMPLETED|17000${k}000|02:00:00|1$k|4"; done
} >jobs.txt
printf '%s\n' 'JOBID|USER|NAME|STATE|TIME_LIMIT|NODES|SUBMIT_TIME|TIME' \
  '60|u|relax|PENDING|2:00:00|4|1700060000|0:00' >queue.txt
printf '%s\n' '#!/bin/sh' '#SBATCH -J relax -N 4 -t 120' | tee solver >relax.sbatch
chmod +x solver
cp -r "$source_dir/examples" .
mkdir -p perf/learn

for block in "$blocks"/*.{sh,console}; do
  [[ $block == */tour-* ]] || check run < <(shell_lines "$block")
done

for block in "$blocks"/*.{json,mtx}; do
  case $(<"$block") in
    %%*) check run <<<"tesela solve $block" ;;
    *'"tesela-graph"'*) check run <<<"tesela simulate $block --workers 2" ;;
    *) cp "$block" sample.json && check run <<<"tesela profile --show sample.json # ${block##*/}" ;;
  esac
done

for name in '' info solve bench 'bench cg' profile graph simulate choose train predict{,\ {fit,job,queue,evaluate}}; do
  # shellcheck disable=SC2086  # several words
  check parse < <("$command" $name --help | sed -n '/^Example/,$s/^  //p')
done

# shellcheck disable=SC2034  # the performance page uses it
PEERS='--peer libopenblas.so.0'
# shellcheck disable=SC2016  # Markdown's backquotes
check parse partly < <(cat "$blocks"/*.prose | tr '\n' ' ' | grep -oP '`\K(\w+=\S+ )*tesela [^`]* -[^`]*' |
  grep -vE ' (ROUTINE|N|FILE|NAME|COMMAND)\b')
finish $count commands
