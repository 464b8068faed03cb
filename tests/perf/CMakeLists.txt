tesela_test(example_plain_array COMMAND example_plain_array)
tesela_test(example_gaussian_process COMMAND example_gaussian_process)
tesela_test(example_heat_plate COMMAND example_heat_plate)
tesela_test(example_device_pointer DOUBLED_GPUS 1 COMMAND example_device_pointer)
tesela_test(example_distributed_lu RANKS 4 COMMAND example_distributed_lu)

add_library(faulty_peer MODULE faulty_peer.cpp)
set_target_properties(faulty_peer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_package(nlohmann_json REQUIRED)
tesela_test_program(test_command
  SOURCES bench.cpp command.cpp published.cpp solve.cpp sparse.cpp sweep.cpp usage.cpp
  LIBRARIES tesela_io tesela nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_sources(test_command PRIVATE ../interfaces/command.cpp)
target_link_libraries(test_command PRIVATE tesela_test_dense)
target_compile_definitions(test_command PRIVATE
  TESELA_COMMAND="$<TARGET_FILE:tesela_cli>" FAULTY_PEER="$<TARGET_FILE:faulty_peer>")
add_dependencies(test_command tesela_cli faulty_peer)

tesela_test(command COMMAND test_command)
tesela_test(command_gpu DOUBLED_GPUS 1 ENVIRONMENT TESELA_GPUS=1 TESELA_DIRECT_BELOW=0
  COMMAND test_command --run_test=usage/info*:solve/a_generated_system:bench_beside_cusolver:sweep_on_gpus:bench_cg)
tesela_test(command_edge_cases_gpu COMMAND test_command --run_test=solve_edge_cases
  DOUBLED_GPUS 2 ENVIRONMENT TESELA_GPUS=2 TESELA_THREADS=0)
if(TESELA_MPI)
  tesela_test(command_edge_cases_ranks COMMAND test_command --run_test=solve_edge_cases:!*/needs_few*
    ENVIRONMENT TEST_RANKS=4 "TEST_LAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4"
    ${tesela_mpirun_environment})
endif()

find_library(TESELA_TEST_PEER NAMES libopenblas.so.0 liblapack.so.3 DOC "A LAPACK for the tests")
if(TESELA_TEST_PEER)
  tesela_test(command_peer ENVIRONMENT TEST_PEER=${TESELA_TEST_PEER}
    COMMAND test_command --run_test=bench_beside_lapack)
endif()

if(TESELA_MPI AND TESELA_SCALAPACK_LIBRARY)
  tesela_test(command_grids COMMAND test_command --run_test=sweep_on_grids
    ENVIRONMENT TEST_MPIEXEC=${MPIEXEC_EXECUTABLE} TEST_SCALAPACK=${TESELA_SCALAPACK_LIBRARY}
    OMPI_MCA_mpi_yield_when_idle=1 ${tesela_mpirun_environment})
endif()

set(TESELA_TEST_MATRICES ${PROJECT_SOURCE_DIR}/../shared/data/matrices CACHE PATH
  "A folder with the SuiteSparse matrices that published.cpp names")

# The test program starts the launcher itself, so that it sees what a user would.
foreach(ranks 1 2 4)
  set(environment TEST_MATRICES=${TESELA_TEST_MATRICES})
  if(ranks GREATER 1)
    if(NOT TESELA_MPI)
      break()
    endif()
    list(APPEND environment TEST_RANKS=${ranks}
      "TEST_LAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}"
      ${tesela_mpirun_environment})
    tesela_test(command_ranks_${ranks} ENVIRONMENT ${environment}
      COMMAND test_command --run_test=solve)
  endif()
  if(EXISTS ${TESELA_TEST_MATRICES}/bcsstk18.mtx)
    tesela_test(command_matrices_${ranks} ENVIRONMENT ${environment}
      COMMAND test_command --run_test=published)
    if(TESELA_TEST_PEER)
      tesela_test(command_matrices_peer_${ranks} ENVIRONMENT ${environment} TEST_PEER=${TESELA_TEST_PEER}
        COMMAND test_command --run_test=published_beside_lapack)
    endif()
  endif()
endforeach()

if(TESELA_MPI)
  tesela_test(command_sparse_ranks COMMAND test_command --run_test=solve_cg ENVIRONMENT TEST_RANKS=3
    "TEST_LAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3" ${tesela_mpirun_environment})
endif()
tesela_test(command_sparse_failing_gpu DOUBLED_GPUS 2 COMMAND test_command --run_test=cg_on_a_failing_gpu
  ENVIRONMENT TESELA_GPUS=2)
if(EXISTS ${TESELA_TEST_MATRICES}/bcsstk18.mtx)
  tesela_test(sparse_published_counts COMMAND test_command --run_test=published_iteration_counts
    ENVIRONMENT TEST_MATRICES=${TESELA_TEST_MATRICES})
endif()

add_subdirectory(profile)
add_subdirectory(simulator)
add_subdirectory(learn)
add_subdirectory(predict)
add_subdirectory(formats)
