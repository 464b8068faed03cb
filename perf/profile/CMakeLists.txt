find_package(nlohmann_json REQUIRED)
find_package(zydis 4 REQUIRED)

# Reading and writing profiles.
add_library(tesela_profile STATIC folder.cpp read.cpp shapes.cpp starpu_models.cpp
  tuning.cpp write.cpp ${PROJECT_SOURCE_DIR}/runtime/tuning.cpp)
target_link_libraries(tesela_profile PUBLIC tesela_io PRIVATE nlohmann_json::nlohmann_json)
# These run once and take long to optimise.
set_source_files_properties(read.cpp write.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The described machines lie at the same place from the command, in a build and in an install.
set(machines share/tesela/machines)
set_property(SOURCE folder.cpp PROPERTY COMPILE_DEFINITIONS TESELA_MACHINES_FROM_BIN="../${machines}")
foreach(machine h100-node h100-cluster)
  configure_file(${PROJECT_SOURCE_DIR}/machines/${machine}.json
    ${PROJECT_BINARY_DIR}/${machines}/${machine}.json COPYONLY)
endforeach()

# Measuring them. It has its own copy of the kernels, which libtesela hides, but must not have a
# second runtime: of that it takes only the file that finds the cores.
add_library(tesela_profiler STATIC
  cores.cpp loops.cpp measure.cpp overheads.cpp power.cpp timing.cpp
  program/descendants.cpp
  program/events.cpp program/loop_rates.cpp program/machine_code.cpp program/observation.cpp
  program/phases.cpp program/projection.cpp program/sites.cpp
  ${PROJECT_SOURCE_DIR}/runtime/share.cpp)
target_link_libraries(tesela_profiler PUBLIC tesela_profile tesela
  PRIVATE tesela_blas Zydis::Zydis ${CMAKE_DL_LIBS})
set_source_files_properties(loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
if(TESELA_CUDA)
  target_sources(tesela_profiler PRIVATE gpu_kernels.cpp gpu_links.cpp)
endif()
if(TESELA_MPI)
  target_sources(tesela_profiler PRIVATE messages.cpp)
  target_link_libraries(tesela_profiler PRIVATE MPI::MPI_CXX)
endif()
