#!/usr/bin/env bash
# linking.sh BUILD tries the manual's CMake blocks and compiler commands on an install of that build.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$1" --prefix DIR >/dev/null
ln -s "$1" build
ln -s "$source_dir/include" include
cat "$blocks"/README-*.cpp >main.cpp
cat "$blocks"/c-api-*.c >main.c
cat "$blocks"/drop-in-*.fortran | tee app.f90 >main.f90

count=0
while read -r line; do
  count=$((count + 1))
  eval "$line" || fault "$line"
done < <(shell_lines "$blocks"/*.sh | grep -E '^(cc|c\+\+|gfortran|export PKG_CONFIG_PATH)\b ?')

# Building Tesela afresh takes minutes, and is left to scripts/prove-install.sh.
mkdir fetched
echo 'find_package(tesela REQUIRED GLOBAL)' >fetched/CMakeLists.txt
for block in "$blocks"/*.cmake; do
  count=$((count + 1))
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(user C)' \
    'add_executable(program main.c)' "include($block)" >CMakeLists.txt
  cmake -B "user-$count" --log-level=WARNING --no-warn-unused-cli -DCMAKE_PREFIX_PATH="$PWD/DIR" \
    -DFETCHCONTENT_SOURCE_DIR_TESELA="$PWD/fetched" || fault "${block##*/} does not configure"
  cmake --build "user-$count" || fault "${block##*/} does not build"
done
finish $count "ways to link"
