find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tesela_io STATIC
  fields.cpp json_limits.cpp line_reader.cpp matrix_market_read.cpp matrix_market_write.cpp memory.cpp
  memory_limits.cpp output_file.cpp ${PROJECT_SOURCE_DIR}/runtime/whole_file.cpp)
target_link_libraries(tesela_io
  PUBLIC tesela_options fmt::fmt PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(json_limits.cpp PROPERTIES COMPILE_OPTIONS -O1)
