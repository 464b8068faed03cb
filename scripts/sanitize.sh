#!/usr/bin/env bash
# Builds with GCC's sanitizers in a folder of its own, and runs the tests there. It takes StarPU and
# the packages from an earlier `./build.sh test`.
#   scripts/sanitize.sh address|thread [CTEST_OPTION ...]
set -euo pipefail

source_dir=$(realpath "$(dirname "$0")/..")
source "$source_dir/scripts/common.sh"
suppressions=$source_dir/tests/sanitizers

case ${1:-} in
  address)
    sanitizers=address,undefined targets=(all) tests=()
    # Tests ask for too much memory and preload the libraries, and PoCL replaces the signal stack.
    export ASAN_OPTIONS=allocator_may_return_null=1:verify_asan_link_order=0:use_sigaltstack=0
    export LSAN_OPTIONS=suppressions=$suppressions/leaks.txt:print_suppressions=0
    export UBSAN_OPTIONS=print_stacktrace=1
    ;;
  thread)
    sanitizers=thread targets=(test_algorithms test_mixed_calls test_runtime)
    # StarPU hands GPU buffers from tile to tile under locks that the sanitizer cannot see.
    tests=(-R '^(runtime|threads_|endurance|repeats|algorithms_cpu|sparse_cpu)' -E _gpu)
    export TSAN_OPTIONS=suppressions=$suppressions/races.txt:allocator_may_return_null=1
    ;;
  *) die "say address or thread" ;;
esac
has_option TESELA_DEPS_DIR || die "run ./build.sh test first"

folder=$source_dir/build-$1
flags="-O1 -g1 -fno-omit-frame-pointer -fsanitize=$sanitizers -fno-sanitize-recover=all"
cmake -S "$source_dir" -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Sanitize \
  -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DTESELA_DEPS_DIR="$(option TESELA_DEPS_DIR)"
cmake --build "$folder" --parallel "$jobs" --target "${targets[@]}"
# A sanitizer's dlopen ignores the caller's run path.
export LD_LIBRARY_PATH=$folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
ctest --test-dir "$folder" --parallel 2 --output-on-failure --no-tests=error "${tests[@]}" "${@:2}"
