tesela_test(layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_library(tesela_test_guest OBJECT guest.cpp)
target_link_libraries(tesela_test_guest PUBLIC
  tesela_test_main $<$<BOOL:${TESELA_CUDA}>:CUDA::cudart>)

tesela_test_program(test_runtime
  SOURCES arguments.cpp linked.cpp plans.cpp process.cpp share.cpp team.cpp
    ${PROJECT_SOURCE_DIR}/runtime/share.cpp
  LIBRARIES tesela tesela_test_guest tesela_test_interfaces)
set(on_gpu DOUBLED_GPUS 1 ENVIRONMENT TESELA_GPUS=1)
tesela_test(runtime COMMAND test_runtime --run_test=arguments,plans,share,team)
tesela_test(runtime_gpu COMMAND test_runtime --run_test=arguments ${on_gpu})

# tesela_test_each(PREFIX PROGRAM SUITE FILE [ENVIRONMENT...]) runs each case of the file's first
# suite in a process of its own, on the cores and on a GPU.
function(tesela_test_each prefix program suite file)
  file(READ ${file} text)
  string(REGEX REPLACE "BOOST_AUTO_TEST_SUITE_END.*" "" text "${text}")
  string(REGEX MATCHALL "BOOST_AUTO_TEST_CASE.[a-z_]+" cases "${text}")
  list(TRANSFORM cases REPLACE "BOOST_AUTO_TEST_CASE." "")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  foreach(case ${cases})
    set(command COMMAND ${program} --run_test=${suite}/${case} ENVIRONMENT ${ARGN})
    tesela_test(${prefix}${case} ${command})
    tesela_test(${prefix}${case}_gpu ${command} TESELA_GPUS=1 DOUBLED_GPUS 1)
  endforeach()
endfunction()

function(tesela_test_as_a_guest prefix program)
  tesela_test_each(${prefix} ${program} as_a_guest ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/guest.cpp ${ARGN})
  tesela_test(${prefix}gpu_data COMMAND ${program} --run_test=the_applications_gpu_data_survives
    DOUBLED_GPUS 1 ENVIRONMENT ${ARGN} TESELA_GPUS=1)
  # Other tests have no driver. This one has a driver and no GPU.
  tesela_test(${prefix}no_gpu DOUBLED_GPUS 1 ENVIRONMENT ${ARGN}
    COMMAND env CUDA_DOUBLE_DEVICES=0 $<TARGET_FILE:${program}> --run_test=as_a_guest/leaves*)
endfunction()

tesela_test_each("" test_runtime process process.cpp)
tesela_test_as_a_guest(cpp_ test_runtime TEST_INTERFACE=cpp)
tesela_test_as_a_guest(c_ test_runtime TEST_INTERFACE=c)
tesela_test_as_a_guest(cg_ test_runtime TEST_INTERFACE=cg TESELA_DIRECT_BELOW=0)

if(TESELA_CUDA)
  tesela_test_program(test_gpus SOURCES gpus.cpp LIBRARIES tesela CUDA::cudart ${CMAKE_DL_LIBS})
  tesela_test(gpus COMMAND test_gpus --run_test=gpus DOUBLED_GPUS 1)
  tesela_test(gpus_memory COMMAND test_gpus --run_test=doubled/a_repeated*,only*,the_application*,idle*
    DOUBLED_GPUS 1)
  foreach(failure cublasDgemm:3 cusolverDnXpotrf:2 cublasCreate:1 cudaHostAlloc:1 cudaLaunchHostFunc:4)
    tesela_test(gpus_failing_${failure} COMMAND test_gpus --run_test=doubled/a_failing*
      DOUBLED_GPUS 1 ENVIRONMENT CUDA_DOUBLE_FAIL=${failure})
  endforeach()
endif()
