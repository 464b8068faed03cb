# The fuzz targets as a quick test. run.sh runs them under libFuzzer.
# No library exports these readers.
set(hidden_readers
  "$<FILTER:$<TARGET_OBJECTS:tesela_runtime>,INCLUDE,/environment.cpp>"
  "$<FILTER:$<TARGET_OBJECTS:tesela_cli>,INCLUDE,/(words|predict/submission).cpp>")
tesela_test_program(test_fuzz SOURCES mutations.cpp predict.cpp simulator.cpp target.cpp
  LIBRARIES ${hidden_readers} tesela_simulation_files tesela_gnn tesela_predict tesela_profiler)
add_dependencies(test_fuzz tesela_cli)
target_compile_definitions(test_fuzz PRIVATE
  VERSION_1_FOLDER="${PROJECT_SOURCE_DIR}/tests/perf/formats/version-1")
set_source_files_properties(mutations.cpp predict.cpp simulator.cpp target.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
# Writing a file syncs it, which costs nothing in memory.
tesela_test(fuzz ENVIRONMENT TMPDIR=/dev/shm COMMAND test_fuzz)
