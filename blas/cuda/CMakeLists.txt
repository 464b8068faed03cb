tesela_layer(tesela_blas_cuda
  cuda.cpp functors.cu gemm.cpp geqrf.cpp getrf.cpp laswp.cpp potrf.cpp row_norms.cpp rank_k.cpp trmm.cpp
  trsm.cpp vendor.cpp)
target_sources(tesela_blas_cuda PRIVATE sparse.cu)
target_link_libraries(tesela_blas_cuda PUBLIC CUDA::cudart ${CMAKE_DL_LIBS})

# cuSOLVER's major version is one behind the toolkit's.
math(EXPR cusolver_major "${CUDAToolkit_VERSION_MAJOR} - 1")
target_compile_definitions(tesela_blas_cuda PRIVATE
  TESELA_CUBLAS_SONAME="libcublas.so.${CUDAToolkit_VERSION_MAJOR}"
  TESELA_CUSOLVER_SONAME="libcusolver.so.${cusolver_major}")
