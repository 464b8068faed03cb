find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

# The learned scheduler, with the shipped model inside.
tesela_layer(tesela_gnn files.cpp gnn.cpp network.cpp planner.cpp survey.cpp)
target_link_libraries(tesela_gnn PUBLIC tesela_simulation
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
file(READ shipped.json model)
file(CONFIGURE OUTPUT shipped_model.inc CONTENT "R\"model(@model@)model\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shipped.json)
target_include_directories(tesela_gnn PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# It runs once and takes long to optimise.
set_source_files_properties(files.cpp PROPERTIES COMPILE_OPTIONS -O0)

# All of training but the gradients.
tesela_layer(tesela_training cases.cpp comparison.cpp graphs.cpp lessons.cpp standings.cpp
  trainer.cpp)
target_link_libraries(tesela_training PUBLIC tesela_gnn tesela_bench PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(tesela_training PRIVATE -O1)
target_compile_definitions(tesela_training PRIVATE TESELA_TORCH_MODULE="libtesela_torch.so")

# Those come from a module, so that nothing else needs libtorch to build or to run.
if(TESELA_TRAIN)
  find_path(TESELA_TORCH_INCLUDE_DIR torch/csrc/api/include/torch/optim/adam.h REQUIRED)
  find_library(TESELA_TORCH_LIBRARY torch_cpu REQUIRED)
  find_library(TESELA_C10_LIBRARY c10 REQUIRED)
  add_library(tesela_torch MODULE torch.cpp)
  target_include_directories(tesela_torch SYSTEM PRIVATE
    ${TESELA_TORCH_INCLUDE_DIR} ${TESELA_TORCH_INCLUDE_DIR}/torch/csrc/api/include)
  target_link_libraries(tesela_torch PRIVATE
    tesela_options ${TESELA_TORCH_LIBRARY} ${TESELA_C10_LIBRARY})
  target_compile_options(tesela_torch PRIVATE -O1)
  # Clang rejects its headers as C++20.
  set_target_properties(tesela_torch PROPERTIES CXX_STANDARD 17)
endif()
