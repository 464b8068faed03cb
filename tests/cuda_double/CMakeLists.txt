# Libraries that stand in for CUDA's when this folder's lib/ is on LD_LIBRARY_PATH.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

function(double_library name)
  add_library(${name} SHARED ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE tesela_options)
  target_compile_options(${name} PRIVATE -O1)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
endfunction()

# Takes the soname of the toolkit's library, which is also the version of its symbols.
function(double_of library exported)
  double_library(cuda_double_${library} ${ARGN})
  execute_process(COMMAND ${CMAKE_READELF} --dynamic ${CUDA_${library}_LIBRARY}
    OUTPUT_VARIABLE section COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "lib${library}\\.so\\.[0-9]+" soname "${section}")
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${library}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${soname} { global: ${exported}; local: *; };\n")
  set_target_properties(cuda_double_${library} PROPERTIES
    OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" LINK_DEPENDS ${script})
  target_link_options(cuda_double_${library} PRIVATE LINKER:--version-script=${script})
  target_link_libraries(cuda_double_${library} PRIVATE cuda_double_core)
endfunction()

double_library(cuda_double_core
  core/call.cpp core/handles.cpp core/memory.cpp core/settings.cpp core/streams.cpp)

# A hidden static copy can neither call the program's LAPACK, which may be Tesela's, nor change
# the threads of its BLAS.
find_library(TESELA_OPENBLAS_ARCHIVE libopenblas.a REQUIRED)
double_library(cuda_double_arithmetic libraries/arithmetic.cpp)
target_link_libraries(cuda_double_arithmetic PRIVATE ${TESELA_OPENBLAS_ARCHIVE} -l:libgfortran.so.5)
target_link_options(cuda_double_arithmetic PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=getenv)

double_of(cudart "cuda*; __cuda*" cudart/allocation.cpp cudart/copy.cpp cudart/device.cpp
  cudart/functors.cpp cudart/launch.cpp cudart/lifetime.cpp cudart/stream.cpp)
double_of(cublas "cublas*" libraries/cublas.cpp libraries/cublas_vectors.cpp)
double_of(cusparse "cusparse*" libraries/cusparse.cpp)
double_of(cusolver "cusolver*" libraries/cusolver.cpp libraries/cusolver_typed.cpp)
target_link_libraries(cuda_double_cublas PRIVATE cuda_double_arithmetic)
target_link_libraries(cuda_double_cusolver PRIVATE cuda_double_arithmetic)

add_custom_target(cuda_double
  DEPENDS cuda_double_cudart cuda_double_cublas cuda_double_cusolver cuda_double_cusparse)

# The double loads no device code, so one architecture is enough.
add_library(cuda_double_launches STATIC tests/launches.cu)
target_link_libraries(cuda_double_launches PRIVATE tesela_options)
set_target_properties(cuda_double_launches PROPERTIES CUDA_ARCHITECTURES 80-virtual)

tesela_test_program(test_cuda_double
  SOURCES tests/kernels.cpp tests/libraries.cpp tests/lifetime.cpp tests/memory.cpp
    tests/settings.cpp tests/streams.cpp tests/support.cpp
  LIBRARIES cuda_double_launches CUDA::cudart CUDA::cublas CUDA::cusolver ${CMAKE_DL_LIBS})
add_dependencies(test_cuda_double cuda_double)
foreach(suite kernels libraries lifetime memory streams)
  tesela_test(cuda_double_${suite} COMMAND test_cuda_double --run_test=${suite} DOUBLED_GPUS 2)
endforeach()
tesela_test(cuda_double_settings COMMAND test_cuda_double --run_test=settings DOUBLED_GPUS 3
  ENVIRONMENT CUDA_DOUBLE_CARD=consumer CUDA_DOUBLE_MEMORY=1000 CUDA_DOUBLE_FAIL=cudaMalloc:3)
