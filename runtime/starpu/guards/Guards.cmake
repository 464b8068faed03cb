# StarPU aborts when a function of the system, of CUDA or of OpenCL fails. In the copy that Tesela
# links, each call of such a function `f` goes to `guarded_f` in this folder instead.

set(guarded malloc calloc realloc pthread_create
  cudaDeviceEnablePeerAccess cudaEventCreateWithFlags cudaEventDestroy cudaEventQuery
  cudaEventRecord cudaEventSynchronize cudaFree cudaGetDeviceCount cudaGetDeviceProperties
  cudaMalloc cudaSetDevice cudaStreamCreateWithFlags cudaStreamCreateWithPriority cudaStreamDestroy
  clCreateBuffer clCreateCommandQueue clCreateContext clEnqueueMarker clEnqueueWriteBuffer clFinish
  clGetDeviceIDs clGetDeviceInfo clGetEventInfo clGetPlatformIDs clGetPlatformInfo
  clReleaseCommandQueue clReleaseContext clReleaseEvent clReleaseMemObject clWaitForEvents)
list(TRANSFORM guarded REPLACE ".+" "--redefine-sym=\\0=guarded_\\0")
if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
  list(TRANSFORM guarded REPLACE "=cudaGetDeviceProperties=" "=cudaGetDeviceProperties_v2=")
endif()

get_target_property(unguarded tesela_starpu IMPORTED_LOCATION)
set(archive ${CMAKE_CURRENT_BINARY_DIR}/libstarpu-guarded.a)
execute_process(
  COMMAND ${CMAKE_OBJCOPY} --enable-deterministic-archives ${guarded} ${unguarded} ${archive}.new
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${archive}.new ${archive} ONLY_IF_DIFFERENT)
file(REMOVE ${archive}.new)
set_target_properties(tesela_starpu PROPERTIES IMPORTED_LOCATION ${archive})
