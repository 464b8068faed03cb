// What StarPU's CUDA driver gets in place of the functions at whose failure it would abort. The
// calls in flight fail, and the driver goes on as if the work had ended.

#include "runtime/starpu/guards/cuda.hpp"

#include <starpu.h>

#include "blas/cuda/vendor.hpp"
#include "runtime/starpu/failures.hpp"

namespace tesela::runtime::starpu {
namespace {

using blas::succeeded;

thread_local bool astray = false;

bool passed(cudaError_t status, const char* what) {
  return status == cudaSuccess || SharedFailures::catch_from([&] { blas::check(status, what); });
}

/// A start that lacks a stream fails, so no work reaches the one that stands in.
cudaError_t make_stream(cudaStream_t* stream, const auto& create) {
  if (astray || !passed(create(), "making a stream")) *stream = cudaStreamPerThread;
  return cudaSuccess;
}

}  // namespace

bool is_astray() { return astray; }

extern "C" {

// Tesela names the GPUs to use, and StarPU would keep a count of 0 for good.
cudaError_t guarded_cudaGetDeviceCount(int* count) {
  if (!succeeded(cudaGetDeviceCount(count))) *count = STARPU_MAXCUDADEVS;
  return cudaSuccess;
}

cudaError_t guarded_cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!passed(cudaGetDeviceProperties(properties, device), "asking a GPU about itself"))
    *properties = {};
  return cudaSuccess;
}

cudaError_t guarded_cudaSetDevice(int device) {
  astray = !passed(cudaSetDevice(device), "selecting a GPU");
  return cudaSuccess;
}

cudaError_t guarded_cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return astray ? cudaErrorInvalidDevice : cudaDeviceEnablePeerAccess(peer, flags);
}

// A lack of memory is not yet a failure: StarPU frees some, and tries again.
cudaError_t guarded_cudaMalloc(void** data, std::size_t bytes) {
  const cudaError_t status = astray ? cudaErrorMemoryAllocation : cudaMalloc(data, bytes);
  if (succeeded(status)) return status;
  if (status != cudaErrorMemoryAllocation) passed(status, "allocating a tile on the GPU");
  return cudaErrorMemoryAllocation;
}

cudaError_t guarded_cudaFree(void* data) {
  passed(cudaFree(data), data == nullptr ? "opening a GPU" : "freeing a tile on the GPU");
  return cudaSuccess;
}

cudaError_t guarded_cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return make_stream(stream, [&] { return cudaStreamCreateWithFlags(stream, flags); });
}

cudaError_t guarded_cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags,
                                                 int priority) {
  return make_stream(stream, [&] { return cudaStreamCreateWithPriority(stream, flags, priority); });
}

cudaError_t guarded_cudaStreamDestroy(cudaStream_t stream) {
  if (stream != cudaStreamPerThread) succeeded(cudaStreamDestroy(stream));
  return cudaSuccess;
}

// An event that could not be made is null. To record it is to wait, and then it has happened.
cudaError_t guarded_cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (astray || !passed(cudaEventCreateWithFlags(event, flags), "making an event"))
    *event = nullptr;
  return cudaSuccess;
}

cudaError_t guarded_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (event == nullptr || !passed(cudaEventRecord(event, stream), "recording an event"))
    succeeded(cudaStreamSynchronize(stream));
  return cudaSuccess;
}

cudaError_t guarded_cudaEventSynchronize(cudaEvent_t event) {
  if (event != nullptr) passed(cudaEventSynchronize(event), "work on the GPU");
  return cudaSuccess;
}

cudaError_t guarded_cudaEventQuery(cudaEvent_t event) {
  const cudaError_t status = event == nullptr ? cudaSuccess : cudaEventQuery(event);
  if (status == cudaErrorNotReady || passed(status, "work on the GPU")) return status;
  return guarded_cudaEventSynchronize(event);  // its buffers are about to be reused
}

cudaError_t guarded_cudaEventDestroy(cudaEvent_t event) {
  if (event != nullptr) succeeded(cudaEventDestroy(event));
  return cudaSuccess;
}

}  // extern "C"

}  // namespace tesela::runtime::starpu
