# Fused multiply-adds, and square roots and complex arithmetic with no library call.
set(arithmetic -ffp-contract=fast -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules>)

tesela_layer(tesela_blas_cpu blis.cpp cpu.cpp
  copy.cpp for_each.cpp gemm.cpp geqrf.cpp getrf.cpp laswp.cpp potrf.cpp rank_k.cpp row_norms.cpp
  sparse.cpp trmm.cpp trsm.cpp)
# Its vectors are passed only to functions that are inlined.
set_source_files_properties(sparse.cpp PROPERTIES COMPILE_OPTIONS "-O3;-Wno-psabi")
target_compile_options(tesela_blas_cpu PRIVATE ${arithmetic})
target_include_directories(tesela_blas_cpu SYSTEM PRIVATE ${TESELA_BLIS_INCLUDE_DIR})
target_link_libraries(tesela_blas_cpu PRIVATE ${TESELA_BLIS_LIBRARY} m)
# The copy of BLIS is private: it also defines the BLAS names, which belong to the application.
target_link_options(tesela_blas_cpu INTERFACE $<HOST_LINK:LINKER:--exclude-libs,libblis.a>)

# The vector loops, once for each width. Cpu picks one at run time.
set(vector_widths 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND vector_widths 32 64)
endif()
foreach(bytes IN LISTS vector_widths)
  set(level tesela_blas_cpu_${bytes})
  add_library(${level} OBJECT simd/level.cpp)
  target_compile_definitions(${level} PRIVATE TESELA_VECTOR_BYTES=${bytes})
  # Below -O3, GCC leaves tiles in memory.
  target_compile_options(${level} PRIVATE ${arithmetic} -O3)
  target_link_libraries(${level} PRIVATE tesela_options)
  set_target_properties(${level} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_sources(tesela_blas_cpu PRIVATE $<TARGET_OBJECTS:${level}>)
endforeach()
