find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)

# The engine and the schedulers, which know no file format.
tesela_layer(tesela_simulation
  engine.cpp estimates.cpp memories.cpp problem.cpp schedulers/planners.cpp schedulers/policies.cpp
  summary.cpp task_graph.cpp)
target_link_libraries(tesela_simulation PUBLIC tesela_io)

tesela_layer(tesela_simulation_files
  formats/dax.cpp formats/dot.cpp formats/draft.cpp formats/graphviz.cpp formats/json.cpp
  formats/json_stream.cpp formats/lines.cpp formats/read.cpp formats/write.cpp machines/cluster.cpp
  machines/kernel_times.cpp)
target_link_libraries(tesela_simulation_files PUBLIC tesela_simulation tesela_profile
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::cgraph)
target_compile_options(tesela_simulation_files PRIVATE -O2)

add_library(tesela_simulator SHARED
  $<TARGET_OBJECTS:tesela_simulation> $<TARGET_OBJECTS:tesela_simulation_files>)
add_library(tesela::simulator ALIAS tesela_simulator)
target_include_directories(tesela_simulator PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_compile_features(tesela_simulator INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_link_libraries(tesela_simulator PRIVATE tesela_simulation_files)
target_link_options(tesela_simulator PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
