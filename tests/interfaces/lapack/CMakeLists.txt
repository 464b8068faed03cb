set(library $<TARGET_FILE:tesela_lapack>)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(in_tasks TESELA_TILE=8 TESELA_DIRECT_BELOW=0)
set(on_gpu DOUBLED_GPUS 1 ENVIRONMENT TESELA_GPUS=1)

# It opens both libraries, since linking ours would put it in front of Netlib's.
tesela_test_program(test_lapack_forms SOURCES forms.cpp LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(test_lapack_forms PRIVATE TESELA_LAPACK_PATH="${library}")
target_compile_options(test_lapack_forms PRIVATE -O0)
add_dependencies(test_lapack_forms tesela_lapack)
tesela_test(lapack_forms COMMAND test_lapack_forms ENVIRONMENT OPENBLAS_NUM_THREADS=1)
tesela_test(lapack_forms_in_tasks COMMAND test_lapack_forms
  ENVIRONMENT OPENBLAS_NUM_THREADS=1 ${in_tasks})

tesela_test_program(test_lapack SOURCES contract.cpp process.cpp
  LIBRARIES tesela::lapack tesela_test_guest ${CMAKE_DL_LIBS})
target_compile_definitions(test_lapack PRIVATE TESELA_SONAME="$<TARGET_SONAME_FILE_NAME:tesela>")
tesela_test(lapack_contract COMMAND test_lapack --run_test=contract)
tesela_test(lapack_contract_gpu COMMAND test_lapack --run_test=contract ${on_gpu})
tesela_test_as_a_guest(lapack_ test_lapack)
tesela_test_each(lapack_ test_lapack process process.cpp)
tesela_test(lapack_gpu_failure COMMAND test_lapack --run_test=doubled/a_product* ${on_gpu}
  TESELA_THREADS=0 CUDA_DOUBLE_FAIL=cublasDgemm:1)

tesela_test_program(test_lapack_edge_cases SOURCES edge_cases.cpp
  LIBRARIES tesela_test_edge_cases tesela_test_drop_in tesela_test_local tesela_test_placed)
set(edges COMMAND test_lapack_edge_cases)
tesela_test(lapack_edge_cases ${edges})
tesela_test(lapack_edge_cases_in_tasks ${edges} ENVIRONMENT TESELA_DIRECT_BELOW=0)
foreach(gpus 1 3)
  tesela_test(lapack_edge_cases_gpu${gpus} ${edges} DOUBLED_GPUS ${gpus}
    ENVIRONMENT TESELA_DIRECT_BELOW=0 TESELA_GPUS=${gpus} TESELA_THREADS=0)
endforeach()
tesela_test(lapack_shared_product ${edges} --run_test=cores_and* ${on_gpu}
  CUDA_DOUBLE_CARD=consumer)

find_library(TESELA_OTHER_LAPACK lapack REQUIRED)
add_library(tesela_test_beside OBJECT beside.cpp)
target_link_libraries(tesela_test_beside PUBLIC tesela_test_main ${CMAKE_DL_LIBS})
target_link_options(tesela_test_beside PUBLIC LINKER:--no-as-needed)
tesela_test_program(test_lapack_before LIBRARIES tesela_test_beside tesela::lapack ${TESELA_OTHER_LAPACK})
tesela_test_program(test_lapack_after LIBRARIES tesela_test_beside ${TESELA_OTHER_LAPACK} tesela::lapack)
tesela_test_program(test_lapack_unlinked LIBRARIES tesela_test_beside ${TESELA_OTHER_LAPACK})
tesela_test(lapack_linked_before COMMAND test_lapack_before ENVIRONMENT TEST_SERVED_BY=libtesela_lapack)
tesela_test(lapack_linked_before_gpu COMMAND test_lapack_before ${on_gpu}
  TEST_SERVED_BY=libtesela_lapack)
tesela_test(lapack_linked_after COMMAND test_lapack_after ENVIRONMENT TEST_SERVED_BY=liblapack)
tesela_test(lapack_preloaded_and_moved COMMAND ${here}/moved.sh ${library}
  $<TARGET_SONAME_FILE:tesela> $<TARGET_FILE:test_lapack_unlinked>)

set(netlib ${here}/netlib.sh)
tesela_test(lapack_netlib COMMAND ${netlib} --sizes "0 1 3 10 21" ${library})
tesela_test(lapack_netlib_in_tasks COMMAND ${netlib} --sizes "0 11" --block 3 ${library}
  xblat3s xzcblat3 xlintstd xlintstzc ENVIRONMENT ${in_tasks})
tesela_test(lapack_netlib_gpu COMMAND ${netlib} --sizes 9 --block 3 --paths "GE PO LS"
  ${library} xblat3d xlintstc xlintstds ${on_gpu} ${in_tasks})
tesela_test(lapack_applications COMMAND ${here}/applications.sh ${library} 480 1)
set_tests_properties(lapack_applications PROPERTIES SKIP_RETURN_CODE 77)

# All of Netlib's programs for these routines, at their own sizes.
add_custom_target(netlib USES_TERMINAL VERBATIM
  COMMAND ${netlib} ${library}
  COMMAND env ${in_tasks} TESELA_GPUS=0 ${netlib} --block 20 ${library})
if(TESELA_CUDA)
  add_custom_command(TARGET netlib POST_BUILD USES_TERMINAL VERBATIM
    COMMAND env ${in_tasks} TESELA_GPUS=1 LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cuda_double_cudart>
      ${netlib} --block 20 ${library})
  add_dependencies(netlib cuda_double)
endif()
