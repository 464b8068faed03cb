#!/usr/bin/env bash
# program.sh PROGRAM SOURCE runs a program of the manual from the checkout. It must succeed, and print
# what follows "Prints: " in its source.
set -euo pipefail
cd "$(dirname "$0")/../.."
source_dir=$PWD
source scripts/common.sh

promised=$(sed -n 's/.*Prints: //p' "$2")
[[ -n $promised ]] || die "$2 needs a comment that ends in \"Prints: \" and some of its output"
printed=$("$1")
[[ $printed == *"$promised"* ]] || die "it printed \"$printed\", not \"$promised\""
