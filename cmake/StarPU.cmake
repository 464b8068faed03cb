# Builds the private, static StarPU once, and offers it as the target tesela_starpu.

set(TESELA_STARPU_ARCHIVE "$ENV{TESELA_STARPU_ARCHIVE}" CACHE FILEPATH
  "StarPU 1.4 source archive; the upstream release is downloaded when empty")

# Tesela places its own threads, so StarPU needs no topology, and it moves MPI messages itself, because
# StarPU's progress thread would call MPI at thread levels that forbid it.
set(starpu_flags
  --disable-shared --enable-static --with-pic --disable-gdb --without-hwloc --disable-mpi
  --enable-maxcpus=512 --enable-maxnumanodes=1 --enable-maxcudadev=8 --enable-maxopencldev=4
  --enable-maxnodes=16 --enable-maximplementations=1 --enable-max-sched-ctxs=2
  --disable-build-doc --disable-build-tests --disable-build-examples --disable-fortran
  --disable-starpufft --disable-socl --disable-starpupy --disable-glpk --disable-openmp
  --disable-hip --disable-max-fpga --disable-fxt --disable-papi --disable-valgrind
  --disable-prof-tool --disable-ayudame1 --disable-ayudame2 --enable-blas-lib=none)
if(TESELA_CUDA)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  list(APPEND starpu_flags --enable-cuda --with-cuda-dir=${CUDAToolkit_BIN_DIR}/..
    --with-cuda-include-dir=${cuda_headers} --with-cuda-lib-dir=${CUDAToolkit_LIBRARY_DIR})
else()
  list(APPEND starpu_flags --disable-cuda)
endif()
if(TESELA_OPENCL)
  list(APPEND starpu_flags --enable-opencl)
else()
  list(APPEND starpu_flags --disable-opencl)
endif()

function(build_starpu source prefix)
  patch_starpu(${source})
  # The guards rename symbols in its objects, so those must hold machine code.
  if(DEFINED ENV{CFLAGS})
    set(plain_objects "CFLAGS=$ENV{CFLAGS} -fno-lto")
  endif()
  # configure runs a program that links the CUDA runtime.
  dependency_step(${source} ${CMAKE_COMMAND} -E env
    --modify LD_LIBRARY_PATH=path_list_prepend:${CUDAToolkit_LIBRARY_DIR}
    ./configure ${starpu_flags} --prefix=${prefix} --libdir=${prefix}/lib CC=${CMAKE_C_COMPILER}
    ${plain_objects})
  dependency_step(${source} make -C src -j${dependency_jobs} install)
  dependency_step(${source} make install-versincludeHEADERS install-nodist_versincludeHEADERS)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/PatchStarPU.cmake)
file(SHA256 ${CMAKE_CURRENT_LIST_DIR}/PatchStarPU.cmake patches)
build_dependency(starpu "${starpu_flags} ${patches}" COPYING.LGPL)

add_library(tesela_starpu STATIC IMPORTED)
set_target_properties(tesela_starpu PROPERTIES
  IMPORTED_LOCATION ${TESELA_STARPU_PREFIX}/lib/libstarpu-1.4.a)
target_include_directories(tesela_starpu INTERFACE ${TESELA_STARPU_PREFIX}/include/starpu/1.4)
target_link_libraries(tesela_starpu INTERFACE Threads::Threads ${CMAKE_DL_LIBS} rt
  $<$<BOOL:${TESELA_CUDA}>:CUDA::cudart>)
# See runtime/starpu/engine.cpp.
target_link_options(tesela_starpu INTERFACE $<HOST_LINK:LINKER:--wrap=_starpu_devices_gpu_clear>)
