# Waiting ranks give way, since there may be fewer cores than ranks.
set(environment OMPI_MCA_mpi_yield_when_idle=1 OPENBLAS_NUM_THREADS=1)
set(forced RANKS 4 ENVIRONMENT ${environment} TESELA_TILE=8 TESELA_DIRECT_BELOW=0)

add_library(tesela_test_scalapack OBJECT contract.cpp program.cpp routines.cpp)
target_link_libraries(tesela_test_scalapack PUBLIC
  tesela_scalapack tesela tesela_test_dense tesela_test_main MPI::MPI_CXX)
target_compile_options(tesela_test_scalapack PRIVATE -O0)

tesela_test_program(test_scalapack_alone SOURCES blacs.cpp LIBRARIES tesela_test_scalapack)
set_target_properties(test_scalapack_alone PROPERTIES ENABLE_EXPORTS ON)
tesela_test(scalapack_alone COMMAND test_scalapack_alone ${forced})
tesela_test(scalapack_gpu COMMAND test_scalapack_alone --run_test=routines/*<double>
  DOUBLED_GPUS 1 ${forced} TESELA_GPUS=1)

tesela_test_program(test_scalapack_edge_cases SOURCES blacs.cpp interface.cpp
  LIBRARIES tesela_scalapack tesela_test_edge_cases tesela_test_placed tesela_test_ranks)
set_target_properties(test_scalapack_edge_cases PROPERTIES ENABLE_EXPORTS ON)
set(edges COMMAND test_scalapack_edge_cases)
tesela_test(scalapack_edge_cases ${edges} RANKS 4 ENVIRONMENT ${environment})
tesela_test(scalapack_edge_cases_gpu ${edges} RANKS 4 DOUBLED_GPUS 1
  ENVIRONMENT ${environment} TESELA_GPUS=1)
tesela_test(scalapack_a_gpu_each ${edges} --run_test=edge_cases/every_grid* RANKS 4 DOUBLED_GPUS 4
  ENVIRONMENT ${environment} TESELA_GPUS=1)
foreach(level 0 1 2 3)
  foreach(ranks 2 3 4)
    tesela_test(scalapack_thread_level${level}_ranks${ranks} ${edges} --run_test=edge_cases/every_grid*
      RANKS ${ranks} ENVIRONMENT ${environment} TEST_THREAD_LEVEL=${level})
  endforeach()
endforeach()

# Debian builds ScaLAPACK, and Netlib's test programs, for each of its MPIs.
if(NOT MPI_CXX_LIBRARIES MATCHES "^/usr/lib/[^;]*(openmpi|mpich)")
  return()
endif()
set(mpi ${CMAKE_MATCH_1})
find_library(TESELA_SCALAPACK_LIBRARY NAMES scalapack-${mpi} libscalapack-${mpi}.so.2.2)
find_path(TESELA_SCALAPACK_TESTS xdlu
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scalapack/${mpi}-tests NO_DEFAULT_PATH)

if(TESELA_SCALAPACK_LIBRARY)
  tesela_test_program(test_scalapack SOURCES handing_on.cpp
    LIBRARIES tesela_test_scalapack tesela_scalapack ${TESELA_SCALAPACK_LIBRARY})
  set_target_properties(test_scalapack PROPERTIES ENABLE_EXPORTS ON)
  tesela_test(scalapack_relinked COMMAND test_scalapack ${forced})
  tesela_test(scalapack_log COMMAND test_scalapack --run_test=handing_on ${forced} TESELA_LOG=1)
  set_tests_properties(scalapack_log PROPERTIES PASS_REGULAR_EXPRESSION
    "pdpotrf calls=1 tasks=0 handed_on_memory=1\n.*psgemm calls=6 tasks=[1-9][0-9]* redistributed=2 \
handed_on_small=1 handed_on_thin=1 handed_on_descriptor=1 handed_on_settings=1\n")
  if(TESELA_CUDA)
    tesela_test(scalapack_failing_gpu COMMAND test_scalapack --run_test=contract/grids_live*
      DOUBLED_GPUS 1 ${forced} TESELA_GPUS=1 TESELA_LOG=1 CUDA_DOUBLE_FAIL=cusolverDnXpotrf:1)
    set_tests_properties(scalapack_failing_gpu PROPERTIES
      PASS_REGULAR_EXPRESSION "handed_on_failure=" FAIL_REGULAR_EXPRESSION "error: in")
  endif()
endif()

# Passes if all residuals do, and tasks ran the routine both in place and on copies.
function(netlib_test program routine)
  set(name scalapack_${program})
  tesela_test(${name} COMMAND env LD_PRELOAD=$<TARGET_FILE:tesela_scalapack>
    ${TESELA_SCALAPACK_TESTS}/${program} ${forced} TESELA_LOG=1)
  set_tests_properties(${name} PROPERTIES
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/netlib
    PASS_REGULAR_EXPRESSION
    "tesela: ${routine} calls=[0-9]+ tasks=[1-9][0-9]* in_place=[0-9]+ redistributed=[0-9]+\n"
    FAIL_REGULAR_EXPRESSION
    "FAILED| 0 tests completed and passed|[1-9][0-9]* tests (completed and failed|skipped)")
endfunction()

if(TESELA_SCALAPACK_TESTS)
  netlib_test(xdllt pdpotrf)
  netlib_test(xdlu pdgetrf)
  netlib_test(xdqr pdgeqrf)
endif()
