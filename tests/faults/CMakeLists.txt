add_library(tesela_faults OBJECT allocator.cpp scenario.cpp sweep.cpp trigger.cpp)
target_link_libraries(tesela_faults PUBLIC tesela_options tesela tesela::lapack ${CMAKE_DL_LIBS}
  $<$<BOOL:${TESELA_CUDA}>:CUDA::cudart>)
target_compile_options(tesela_faults PRIVATE -O1)
set(shim ${CMAKE_CURRENT_BINARY_DIR}/libOpenCL.so.1)
set_property(SOURCE trigger.cpp PROPERTY COMPILE_DEFINITIONS TESELA_OPENCL_SHIM="${shim}")

tesela_test_program(test_faults SOURCES one_process.cpp LIBRARIES tesela_faults)
tesela_test(faults_host COMMAND test_faults --run_test=host)
tesela_test(faults_host_beside_gpus COMMAND test_faults --run_test=host_beside_gpus DOUBLED_GPUS 2)
tesela_test(faults_cuda COMMAND test_faults --run_test=cuda DOUBLED_GPUS 2)
tesela_test(faults_gpu_memory COMMAND test_faults --run_test=memory_of_gpus DOUBLED_GPUS 1)

if(TESELA_OPENCL AND TESELA_POCL_ICD)
  add_library(opencl_shim SHARED opencl_shim.cpp)
  target_link_libraries(opencl_shim PRIVATE tesela_options ${CMAKE_DL_LIBS})
  target_include_directories(opencl_shim SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(opencl_shim PRIVATE TESELA_OPENCL_LIBRARY="${OpenCL_LIBRARY}")
  target_compile_options(opencl_shim PRIVATE -O0)
  set_target_properties(opencl_shim PROPERTIES OUTPUT_NAME libOpenCL.so.1 PREFIX "" SUFFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_faults opencl_shim)
  # It shares the compiled kernels of tests/algorithms.
  tesela_test(faults_opencl COMMAND test_faults --run_test=opencl
    ENVIRONMENT OCL_ICD_VENDORS=${TESELA_POCL_ICD} "POCL_DEVICES=pthread pthread"
      POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/algorithms/pocl)
endif()

if(TESELA_MPI)
  tesela_test_program(test_faults_ranks SOURCES ranks.cpp LIBRARIES tesela_faults MPI::MPI_CXX)
  tesela_test(faults_ranks COMMAND test_faults_ranks --run_test=ranks RANKS 3)
  tesela_test(faults_ranks_with_gpus COMMAND test_faults_ranks --run_test=ranks_with_gpus
    RANKS 2 DOUBLED_GPUS 2)
endif()
