# Build options, the optional back ends, and the flags that every target shares.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A parent project that chose no build type still wants a fast library.
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(Threads REQUIRED)
# For a project that needs 3.25, CMake 3.25.1 trips over the nvToolsExt that newer toolkits lack.
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit 12 QUIET)
find_package(OpenCL QUIET)
find_package(MPI QUIET COMPONENTS CXX)

option(TESELA_CUDA "Run on NVIDIA GPUs" ${CUDAToolkit_FOUND})
option(TESELA_OPENCL "Run conjugate gradients on OpenCL devices" ${OpenCL_FOUND})
option(TESELA_MPI "Run across MPI ranks" ${MPI_FOUND})
option(TESELA_TOOLS "Build the tesela command" ${PROJECT_IS_TOP_LEVEL})
option(TESELA_TESTS "Build the tests and examples" ${TESELA_TOOLS})
find_path(TESELA_TORCH_INCLUDE_DIR torch/csrc/api/include/torch/optim/adam.h)
string(COMPARE NOTEQUAL ${TESELA_TORCH_INCLUDE_DIR} TESELA_TORCH_INCLUDE_DIR-NOTFOUND has_torch)
option(TESELA_TRAIN "Build what tesela train needs, on libtorch" ${has_torch})
option(TESELA_WERROR "Treat compiler warnings as errors" OFF)
if(TESELA_TESTS AND NOT TESELA_TOOLS)
  message(FATAL_ERROR "The tests need the command: set TESELA_TOOLS=ON or TESELA_TESTS=OFF.")
endif()

if(TESELA_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  # The driver compiles the PTX (-virtual) for any card that is not listed.
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90-real;75-virtual" CACHE STRING "GPU code to embed")
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  # CMake learned this dialect only in 3.25.2.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
if(TESELA_OPENCL)
  find_package(OpenCL REQUIRED)
endif()
if(TESELA_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

# On a cluster, a module that was not loaded would otherwise go unnoticed.
set(tesela_cuda "no CUDA")
set(tesela_mpi "no MPI")
if(TESELA_CUDA)
  set(tesela_cuda "CUDA ${CUDAToolkit_VERSION} in ${CUDAToolkit_LIBRARY_DIR}")
endif()
if(TESELA_MPI)
  set(tesela_mpi "the MPI of ${MPI_CXX_COMPILER}")
endif()
message(STATUS "Tesela uses ${tesela_cuda} and ${tesela_mpi}")

configure_file(cmake/config.hpp.in include/tesela/config.hpp)

add_library(tesela_options INTERFACE)
target_include_directories(tesela_options INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_compile_options(tesela_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${TESELA_WERROR}>:-Werror>>")
target_link_libraries(tesela_options INTERFACE Threads::Threads)

# A part of libtesela: only what the public headers mark is visible from outside.
function(tesela_layer name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC tesela_options)
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
