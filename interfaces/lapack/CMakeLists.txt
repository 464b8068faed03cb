# It does not link libtesela, but opens it at the first large call: see offload.hpp.
add_library(tesela_lapack SHARED
  auxiliary.cpp blas3.cpp caller.cpp condition.cpp least_squares.cpp norms.cpp offload.cpp qr.cpp
  refined.cpp serial.cpp systems.cpp)
add_library(tesela::lapack ALIAS tesela_lapack)
add_dependencies(tesela_lapack tesela)
target_link_libraries(tesela_lapack PRIVATE tesela_blas_cpu ${CMAKE_DL_LIBS})
target_compile_definitions(tesela_lapack PRIVATE TESELA_SONAME="$<TARGET_SONAME_FILE_NAME:tesela>")
# Arithmetic as in the kernels. OpenMP only marks loops for vectors, and needs no library.
target_compile_options(tesela_lapack PRIVATE -fopenmp-simd -ffp-contract=fast -fno-math-errno
  $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules>)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Threads' scratch memory outlives a dlclose.
target_link_options(tesela_lapack PRIVATE LINKER:--version-script=${exports}
  LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(tesela_lapack PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
