#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer: tests/fuzz/run.sh [SECONDS [TARGET...]]
# It needs the build in build/, and Debian's clang-22 and libclang-rt-22-dev. The corpora, and any
# input that breaks a reader, stay in build-fuzz/.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
folder=$root/build-fuzz
seconds=${1:-120}
targets=("${@:2}")

cmake -S "$root/tests/fuzz/libfuzzer" -B "$folder" -G Ninja \
  -DCMAKE_CXX_COMPILER=clang++-22 -DTESELA_BUILD="$root/build"
cmake --build "$folder"
((${#targets[@]} > 0)) || mapfile -t targets < <("$folder/fuzz")

# Writing a file syncs it, which costs nothing in memory.
export TMPDIR=/dev/shm
for target in "${targets[@]}"; do
  corpus=$folder/corpus/$target
  mkdir -p "$corpus"
  FUZZ_TARGET=$target FUZZ_CORPUS=$corpus "$folder/fuzz" "$corpus" -max_total_time="$seconds" \
    -timeout=30 -artifact_prefix="$folder/$target-"
done
