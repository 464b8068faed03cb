add_library(tesela_test_dense STATIC ../support/dense.cpp)
target_link_libraries(tesela_test_dense PUBLIC tesela_options)
target_compile_options(tesela_test_dense PRIVATE -fcx-limited-range)

add_library(tesela_test_interfaces STATIC ../support/interfaces.cpp)
target_link_libraries(tesela_test_interfaces PUBLIC tesela_options tesela)
target_compile_options(tesela_test_interfaces PRIVATE -O0)

add_library(tesela_test_placed OBJECT ../support/placed.cpp)
target_link_libraries(tesela_test_placed PUBLIC
  tesela tesela_test_dense tesela_test_main $<$<BOOL:${TESELA_CUDA}>:CUDA::cudart>)

add_library(tesela_test_edge_cases OBJECT ../interfaces/edge_cases.cpp)
target_link_libraries(tesela_test_edge_cases PUBLIC tesela_test_placed)
target_compile_options(tesela_test_edge_cases PRIVATE -O0)
add_library(tesela_test_local OBJECT ../support/local.cpp)
target_link_libraries(tesela_test_local PUBLIC tesela_test_placed)

# The same test bodies run in one process and on grids of ranks.
add_library(tesela_test_bodies OBJECT 
  blas3.cpp cholesky.cpp elementwise.cpp interfaces.cpp inverses.cpp lu.cpp measures.cpp
  properties.cpp qr.cpp refinement.cpp solve.cpp sparse.cpp)
target_link_libraries(tesela_test_bodies PUBLIC tesela_test_placed)
target_compile_options(tesela_test_bodies PRIVATE -O0)
set(bodies tesela_test_bodies tesela_test_edge_cases tesela_test_interfaces tesela_test_placed)

tesela_test_program(test_algorithms LIBRARIES tesela_test_local ${bodies})
tesela_test(algorithms_cpu COMMAND test_algorithms)
tesela_test(algorithms_cpu_many_threads COMMAND test_algorithms ENVIRONMENT TESELA_THREADS=7)
foreach(gpus 1 3)
  set(doubled COMMAND test_algorithms DOUBLED_GPUS ${gpus} ENVIRONMENT TESELA_GPUS=${gpus})
  # Beside a slow card, the cores really take a share.
  tesela_test(algorithms_gpu${gpus}_with_cores ${doubled} CUDA_DOUBLE_CARD=consumer)
  tesela_test(algorithms_gpu${gpus}_alone ${doubled} TESELA_THREADS=0)
  # A third of a 70 x 70 matrix of doubles.
  tesela_test(algorithms_gpu${gpus}_small_memory ${doubled} TESELA_GPU_MEMORY=13K)
endforeach()
tesela_test(algorithms_shared_product COMMAND test_algorithms --run_test=cores_and*
  DOUBLED_GPUS 1 ENVIRONMENT TESELA_GPUS=1 CUDA_DOUBLE_CARD=consumer)

set(sparse --run_test=sparse)
tesela_test(sparse_cpu COMMAND test_algorithms ${sparse})
tesela_test(sparse_cpu_tasks COMMAND test_algorithms ${sparse}
  ENVIRONMENT TESELA_DIRECT_BELOW=0 TESELA_THREADS=3)
foreach(gpus 1 3)
  tesela_test(sparse_gpu${gpus} COMMAND test_algorithms ${sparse} DOUBLED_GPUS ${gpus}
    ENVIRONMENT TEST_DEVICES=cuda TESELA_GPUS=${gpus} TEST_DEVICE_COUNT=${gpus})
endforeach()
find_file(TESELA_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors DOC "PoCL, for the OpenCL tests")
set(pocl TEST_DEVICES=opencl OCL_ICD_VENDORS=${TESELA_POCL_ICD} "POCL_DEVICES=pthread pthread"
  POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl)
if(TESELA_OPENCL AND TESELA_POCL_ICD)
  tesela_test(sparse_opencl COMMAND test_algorithms ${sparse} ENVIRONMENT ${pocl} TEST_DEVICE_COUNT=2)
  tesela_test(sparse_opencl_beside_cuda COMMAND test_algorithms --run_test=sparse/every_device*
    DOUBLED_GPUS 2 ENVIRONMENT ${pocl} TEST_DEVICE_COUNT=2)
  tesela_test(cg_opencl_threads_race COMMAND test_runtime --run_test=as_a_guest/threads_race*
    ENVIRONMENT ${pocl} TEST_INTERFACE=cg_opencl)
elseif(TESELA_OPENCL)
  message(WARNING "PoCL was not found, so the OpenCL kernels will not be tested.")
endif()

if(TESELA_MPI)
  add_library(tesela_test_ranks OBJECT ../support/distributed.cpp)
  target_link_libraries(tesela_test_ranks PUBLIC tesela_test_placed MPI::MPI_CXX)
  tesela_test_program(test_distributed SOURCES ../runtime/grid.cpp
    LIBRARIES tesela_test_ranks ${bodies})
  foreach(ranks 1 2 3 4)
    math(EXPR level "${ranks} - 1")
    tesela_test(algorithms_ranks${ranks} COMMAND test_distributed RANKS ${ranks}
      ENVIRONMENT TEST_THREAD_LEVEL=${level})
    tesela_test(algorithms_ranks${ranks}_gpu COMMAND test_distributed RANKS ${ranks}
      DOUBLED_GPUS 1 ENVIRONMENT TESELA_GPUS=1)
    tesela_test(sparse_ranks${ranks} COMMAND test_distributed ${sparse} RANKS ${ranks}
      ENVIRONMENT TEST_THREAD_LEVEL=${level})
  endforeach()
  tesela_test(sparse_ranks2_gpu COMMAND test_distributed ${sparse}/every_device*,the_bytes*,a_fault*
    RANKS 2 DOUBLED_GPUS 2 ENVIRONMENT TEST_DEVICES=cuda)
  foreach(level 0 1 2 3)
    tesela_test(grid_thread_level${level} COMMAND test_distributed --run_test=edge_cases/every_grid*:grid
      RANKS 4 DOUBLED_GPUS 4 ENVIRONMENT TESELA_GPUS=1 TEST_THREAD_LEVEL=${level})
    foreach(ranks 2 3 4)
      tesela_test(grid_thread_level${level}_ranks${ranks} RANKS ${ranks}
        COMMAND test_distributed --run_test=edge_cases/every_grid*
        ENVIRONMENT TEST_THREAD_LEVEL=${level})
    endforeach()
  endforeach()
endif()
