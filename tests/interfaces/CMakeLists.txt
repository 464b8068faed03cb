tesela_test_program(test_io SOURCES matrix_market.cpp output_file.cpp LIBRARIES tesela_io)
tesela_test(io COMMAND test_io)

add_library(tesela_test_drop_in OBJECT ../support/drop_in.cpp)
target_link_libraries(tesela_test_drop_in PUBLIC tesela_options tesela tesela::lapack)
target_compile_options(tesela_test_drop_in PRIVATE -O0)
tesela_test_program(test_mixed_calls SOURCES endurance.cpp problems.cpp repeats.cpp
  LIBRARIES tesela_test_interfaces tesela_test_drop_in tesela_test_dense
    $<$<BOOL:${TESELA_CUDA}>:CUDA::cudart>)
set(endure COMMAND test_mixed_calls --run_test=mixed_calls*)
tesela_test(endurance ${endure})
tesela_test(endurance_in_tasks ${endure}
  ENVIRONMENT TESELA_TILE=16 TESELA_DIRECT_BELOW=24 TESELA_THREADS=3)
tesela_test(endurance_gpu ${endure} DOUBLED_GPUS 1
  ENVIRONMENT TESELA_TILE=32 TESELA_DIRECT_BELOW=24 TESELA_GPUS=1)
set(repeat COMMAND test_mixed_calls --run_test=repeats)
tesela_test(repeats ${repeat} ENVIRONMENT TESELA_THREADS=3)
tesela_test(repeats_in_tasks ${repeat}
  ENVIRONMENT TESELA_THREADS=2 TESELA_TILE=6 TESELA_DIRECT_BELOW=0)

if(TESELA_MPI)
  add_subdirectory(scalapack)
endif()
add_subdirectory(c)
add_subdirectory(lapack)
