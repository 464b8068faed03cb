find_package(Boost REQUIRED COMPONENTS unit_test_framework)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(tesela_test_main STATIC support/main.cpp)
target_link_libraries(tesela_test_main PUBLIC tesela_options Boost::unit_test_framework)
# Test code gains little from optimisation and takes long to compile with it.
target_compile_options(tesela_test_main PUBLIC -O1)

# tesela_test_program(NAME SOURCES ... LIBRARIES ...) builds a Boost.Test program.
function(tesela_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE tesela_test_main ${arg_LIBRARIES})
endfunction()

# Lets Open MPI run as root and on fewer cores than ranks, and start and fail quickly.
set(tesela_mpirun_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0)

# tesela_test(NAME COMMAND ... [ENVIRONMENT A=1 ...] [RANKS N] [DOUBLED_GPUS N]) runs one, with a
# time limit. It is left out of a build that lacks the back end. Without DOUBLED_GPUS it sees no GPU.
function(tesela_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RANKS;DOUBLED_GPUS" "COMMAND;ENVIRONMENT")
  if((arg_RANKS AND NOT TESELA_MPI) OR (arg_DOUBLED_GPUS AND NOT TESELA_CUDA))
    return()
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  if(arg_RANKS)
    set(program ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${program})
    list(APPEND arg_ENVIRONMENT ${tesela_mpirun_environment})
  endif()
  if(arg_DOUBLED_GPUS)
    list(APPEND arg_ENVIRONMENT CUDA_DOUBLE_DEVICES=${arg_DOUBLED_GPUS})
    set(loader LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/cuda_double/lib)
  else()
    list(APPEND arg_ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
  endif()
  # Open MPI and PoCL leak from modules that they unload, and a forked child has lost its threads.
  if("${name};${arg_ENVIRONMENT}" MATCHES "OMPI_|POCL_|fork")
    list(APPEND arg_ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
  endif()
  # The user's stored profile would change the plans.
  list(PREPEND arg_ENVIRONMENT XDG_DATA_HOME=${PROJECT_BINARY_DIR}/tests/data-home TESELA_PROFILES=)
  add_test(NAME ${name} COMMAND ${program} ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT $<IF:$<CONFIG:Sanitize>,1800,180>
    ENVIRONMENT "${arg_ENVIRONMENT};BOOST_TEST_CATCH_SYSTEM_ERRORS=no" ENVIRONMENT_MODIFICATION "${loader}")
endfunction()

if(TESELA_CUDA)
  add_subdirectory(cuda_double)
  add_subdirectory(blas/cuda)
endif()
add_subdirectory(blas)
add_subdirectory(runtime)
add_subdirectory(algorithms)
add_subdirectory(interfaces)
add_subdirectory(faults)
add_subdirectory(perf)
add_subdirectory(fuzz)
add_subdirectory(package)
add_subdirectory(docs)
