add_library(interrupting_sync MODULE interrupting_sync.cpp)
set_target_properties(interrupting_sync PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

tesela_test_program(test_formats SOURCES inputs.cpp outputs.cpp ../command.cpp
  LIBRARIES tesela_profile tesela::simulator
  nlohmann_json::nlohmann_json)
target_compile_definitions(test_formats PRIVATE TESELA_COMMAND="$<TARGET_FILE:tesela_cli>"
  VERSION_1_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/version-1"
  INTERRUPTING_SYNC="$<TARGET_FILE:interrupting_sync>" FAULTY_PEER="$<TARGET_FILE:faulty_peer>")
add_dependencies(test_formats tesela_cli faulty_peer interrupting_sync)
set_source_files_properties(inputs.cpp outputs.cpp ../command.cpp PROPERTIES COMPILE_OPTIONS -O0)
tesela_test(formats COMMAND test_formats)
