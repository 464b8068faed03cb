tesela_layer(tesela_runtime
  binding.cpp call.cpp counters.cpp environment.cpp job.cpp machine.cpp matrix.cpp plan.cpp
  process.cpp recorder.cpp replay.cpp request.cpp router.cpp share.cpp tiling.cpp trace.cpp
  tuning.cpp collectives.cpp flow.cpp shared_loop.cpp sites.cpp together.cpp whole_file.cpp
  starpu/buffers.cpp starpu/engine.cpp starpu/executor.cpp starpu/failures.cpp starpu/rest.cpp
  starpu/scheduler.cpp starpu/shortage.cpp starpu/submitted.cpp starpu/team.cpp starpu/tile.cpp
  starpu/guards/system.cpp)
include(starpu/guards/Guards.cmake)
target_link_libraries(tesela_runtime PUBLIC tesela_blas PRIVATE tesela_starpu)

if(TESELA_CUDA)
  target_sources(tesela_runtime PRIVATE
    cuda/arrays.cpp cuda/gpu.cpp cuda/staging.cpp starpu/gpu_workers.cpp starpu/guards/cuda.cpp)
else()
  target_sources(tesela_runtime PRIVATE no_gpu.cpp starpu/no_gpu_workers.cpp)
endif()

if(TESELA_OPENCL)
  target_sources(tesela_runtime PRIVATE starpu/opencl_workers.cpp starpu/guards/opencl.cpp)
else()
  target_sources(tesela_runtime PRIVATE starpu/no_opencl_workers.cpp)
endif()

if(TESELA_MPI)
  target_sources(tesela_runtime PRIVATE mpi/mailbox.cpp mpi/network.cpp)
  target_link_libraries(tesela_runtime PRIVATE MPI::MPI_CXX)
endif()
