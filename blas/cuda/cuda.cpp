#include "blas/cuda/cuda.hpp"

#include "blas/cuda/handle.hpp"

namespace tesela::blas {
namespace {

void* allocate(std::size_t bytes) {
  void* data = nullptr;
  if (const auto make_room = make_room_for_scratch.load()) {
    if (succeeded(cudaMalloc(&data, bytes))) return data;
    make_room();
  }
  check(cudaMalloc(&data, bytes), "allocating working memory on the GPU");
  return data;
}

void release(void* data) {
  // Queued kernels may still use it.
  if (data != nullptr && succeeded(cudaDeviceSynchronize())) succeeded(cudaFree(data));
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "asking for the current GPU");
  return device;
}

void set_stream(cublasHandle_t handle, cudaStream_t stream) {
  TESELA_CUBLAS(cublasSetStream_v2, handle, stream);
}

void set_stream(cusolverDnHandle_t handle, cudaStream_t stream) {
  TESELA_CUSOLVER(cusolverDnSetStream, handle, stream);
}

template <class Context>
Context* handle_on(cudaStream_t stream) {
  Handle<Context> handle = make_handle<Context>();
  set_stream(handle.get(), stream);
  return handle.release();
}

}  // namespace

void download(Cuda& cuda, void* host, const void* device, std::size_t bytes) {
  const cudaError_t status =
      cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, cuda.stream());
  cuda.synchronize();
  check(status, "a copy from the GPU");
}

bool Cuda::available() {
  return open_library(Library::cublas) != nullptr && open_library(Library::cusolver) != nullptr;
}

bool has_fast_tensor_cores(int device) {
  return attribute(cudaDevAttrComputeCapabilityMajor, device) >= 8 &&
         attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device) <= 2;
}

Cuda::Cuda()
    : scratch_(allocate, release),
      has_fast_tensor_cores_(has_fast_tensor_cores(current_device())) {}

Cuda::~Cuda() {
  destroy(parameters_);
  destroy(cusolver_);
  destroy(cublas_);
}

void Cuda::use(cudaStream_t stream) {
  stream_ = stream;
  if (cublas_ != nullptr) set_stream(cublas_, stream);
  if (cusolver_ != nullptr) set_stream(cusolver_, stream);
}

void Cuda::synchronize() const { check(cudaStreamSynchronize(stream_), "work on the GPU"); }

cublasHandle_t Cuda::cublas() {
  if (cublas_ == nullptr) cublas_ = handle_on<cublasContext>(stream_);
  return cublas_;
}

cusolverDnHandle_t Cuda::cusolver() {
  if (cusolver_ == nullptr) cusolver_ = handle_on<cusolverDnContext>(stream_);
  return cusolver_;
}

cusolverDnParams_t Cuda::cusolver_parameters() {
  if (parameters_ == nullptr) parameters_ = make_handle<cusolverDnParams>().release();
  return parameters_;
}

}  // namespace tesela::blas
