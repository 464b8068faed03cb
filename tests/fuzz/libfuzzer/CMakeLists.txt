# The readers alone, under libFuzzer and the sanitizers. ../run.sh configures this with clang, and
# sets TESELA_BUILD to an ordinary build.
cmake_minimum_required(VERSION 3.25)
project(tesela_fuzz LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
load_cache(${TESELA_BUILD} READ_WITH_PREFIX "" TESELA_XGBOOST_LIBRARY TESELA_CSV_LIBRARY)

set(patterns tests/fuzz/libfuzzer/entry tests/fuzz/predict tests/fuzz/simulator tests/fuzz/target
  interfaces/io/* runtime/environment runtime/tuning runtime/whole_file
  perf/cli/words perf/cli/predict/submission perf/predict/* perf/simulator/*
  perf/learn/files perf/learn/gnn perf/learn/network perf/learn/planner perf/learn/survey
  perf/profile/folder perf/profile/read perf/profile/shapes perf/profile/starpu_models
  perf/profile/tuning perf/profile/write perf/profile/program/machine_code)
list(TRANSFORM patterns REPLACE "(.+)" "${root}/\\1.cpp")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

add_executable(fuzz ${sources})
target_compile_features(fuzz PRIVATE cxx_std_20)
set_target_properties(fuzz PROPERTIES CXX_SCAN_FOR_MODULES OFF)
target_include_directories(fuzz PRIVATE
  ${root} ${root}/include ${TESELA_BUILD}/include ${TESELA_BUILD}/perf/learn)
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS
  VERSION_1_FOLDER="${root}/tests/perf/formats/version-1" TESELA_MACHINES_FROM_BIN="."
  TESELA_XGBOOST="${TESELA_XGBOOST_LIBRARY}" TESELA_XGBOOST_PATH="${TESELA_XGBOOST_LIBRARY}")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only)
# It calls libtesela, where an older compiler may have left a template's constraint out of its name.
set_property(SOURCE ${root}perf/predict/model/trend.cpp PROPERTY COMPILE_OPTIONS -fclang-abi-compat=17)
target_link_options(fuzz PRIVATE ${sanitizers})
target_link_libraries(fuzz PRIVATE
  ${TESELA_BUILD}/lib/libtesela.so ${TESELA_CSV_LIBRARY} cgraph fmt pugixml z Zydis)
