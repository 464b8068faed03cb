# Making and checking operands.
add_library(tesela_bench STATIC array.cpp cg.cpp operand.cpp parallel.cpp probe.cpp spectrum.cpp)
target_link_libraries(tesela_bench PUBLIC tesela_io tesela PRIVATE tesela_gnn ${CMAKE_DL_LIBS})

set(plumbing
  bench.cpp contender.cpp contest.cpp foreign.cpp fortran_call.cpp interruption.cpp lapack.cpp
  launch.cpp learned.cpp process.cpp routine.cpp sweep.cpp trial.cpp
  routines/blas3.cpp routines/cholesky.cpp routines/elementwise.cpp routines/lu.cpp
  routines/measures.cpp routines/qr.cpp routines/solvers.cpp)
if(TESELA_CUDA)
  list(APPEND plumbing cg_cusparse.cpp gpu_cuda.cpp vendor_call.cpp)
  target_link_libraries(tesela_bench PRIVATE tesela_blas_cuda CUDA::cudart)
else()
  list(APPEND plumbing gpu_absent.cpp)
endif()
if(TESELA_MPI)
  list(APPEND plumbing cluster_mpi.cpp cluster_mpi_server.cpp scalapack.cpp)
  target_link_libraries(tesela_bench PRIVATE MPI::MPI_CXX)
else()
  list(APPEND plumbing cluster_absent.cpp)
endif()
target_sources(tesela_bench PRIVATE ${plumbing})
# These only pass arguments on, and take long to optimise.
set_source_files_properties(${plumbing} PROPERTIES COMPILE_OPTIONS -O1)

# The drop-in libraries are opened by name, on the program's run path.
set_property(SOURCE contender.cpp PROPERTY COMPILE_DEFINITIONS
  TESELA_LIBRARY_SUFFIX=".so.${PROJECT_VERSION_MAJOR}")
foreach(drop_in tesela_lapack tesela_scalapack)
  if(TARGET ${drop_in})
    add_dependencies(tesela_bench ${drop_in})
  endif()
endforeach()
