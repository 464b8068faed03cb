tesela_test_program(test_cuda_kernels SOURCES kernels.cpp LIBRARIES tesela_blas_cuda)
add_dependencies(test_cuda_kernels cuda_double)
tesela_test(blas.cuda COMMAND test_cuda_kernels DOUBLED_GPUS 1
  ENVIRONMENT CUDA_DOUBLE_MEMORY=268435456)
