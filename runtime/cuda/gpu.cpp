#include "runtime/gpu.hpp"

#include <map>
#include <memory>
#include <mutex>

#include "blas/cuda/cuda.hpp"
#include "blas/cuda/vendor.hpp"
#include "runtime/cuda/staging.hpp"
#include "runtime/process.hpp"
#include "runtime/starpu/engine.hpp"

namespace tesela::runtime::gpu {
namespace {

using blas::attribute;
using blas::check;
using blas::succeeded;

Rates estimate_rates(int device) {
  const int major = attribute(cudaDevAttrComputeCapabilityMajor, device);
  const int minor = attribute(cudaDevAttrComputeCapabilityMinor, device);
  const double lanes = major == 7 || (major == 8 && minor == 0) ? 64 : 128;
  const double peak = 2 * lanes * attribute(cudaDevAttrMultiProcessorCount, device) * 1e3 *
                      attribute(cudaDevAttrClockRate, device);
  // Cards with full-rate double units run them on tensor cores, at the single rate.
  const int slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
  const bool double_tensor_cores = blas::has_fast_tensor_cores(device);
  constexpr double gemm_share_of_peak = 0.8;
  return {gemm_share_of_peak * peak,
          gemm_share_of_peak * peak / (double_tensor_cores ? 1 : std::max(slowdown, 1))};
}

cudaError_t ask_about(const void* data, cudaPointerAttributes& attributes) {
  note_resources_in_use();
  return cudaPointerGetAttributes(&attributes, data);
}

/// Making cuBLAS and cuSOLVER handles takes far longer than a small call.
struct IdleContexts {
  std::mutex mutex;
  std::multimap<int, std::unique_ptr<blas::Cuda>> by_device;
};

}  // namespace

std::vector<Gpu> list() {
  int count = 0;
  if (!succeeded(cudaGetDeviceCount(&count)) || count == 0) return {};
  note_resources_in_use();
  if (!blas::Cuda::available()) return {};
  blas::make_room_for_scratch = starpu::free_idle_gpu_memory;
  std::vector<Gpu> gpus;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    if (!succeeded(cudaGetDeviceProperties(&properties, device))) continue;
    gpus.push_back({device, properties.name, properties.totalGlobalMem, estimate_rates(device)});
  }
  return gpus;
}

Memory memory(int device) {
  Memory found;
  const auto ask = [&] {
    found.answers = succeeded(cudaSetDevice(device)) && blas::has_kernels_for_current_device() &&
                    succeeded(cudaMemGetInfo(&found.free, &found.total));
    if (!found.answers) found = {};
  };
  int current = 0;
  if (succeeded(cudaGetDevice(&current)) && current == device) {
    ask();
  } else {
    aside(ask);
  }
  return found;
}

int device_holding(const void* data) {
  cudaPointerAttributes attributes{};
  check(ask_about(data, attributes), "the array is not in a GPU's memory: finding it");
  if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged) {
    throw Error("the array is not in a GPU's memory");
  }
  return attributes.device;
}

bool is_pinned(const void* data) {
  cudaPointerAttributes attributes{};
  return succeeded(ask_about(data, attributes)) && attributes.type == cudaMemoryTypeHost;
}

void synchronize(int device, Stream stream) {
  const KeepDevice keep;
  check(cudaSetDevice(device), "selecting a GPU");
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "work on the caller's stream");
}

void run_on_stream(int device, Stream stream, const std::function<void(blas::Cuda&)>& work) {
  const KeepDevice keep;
  check(cudaSetDevice(device), "selecting a GPU");
  auto& idle = per_process<IdleContexts>();
  std::unique_lock lock(idle.mutex);
  auto kept = idle.by_device.extract(device);
  lock.unlock();
  std::unique_ptr<blas::Cuda> cuda =
      kept ? std::move(kept.mapped()) : std::make_unique<blas::Cuda>();
  try {
    cuda->use(static_cast<cudaStream_t>(stream));
    work(*cuda);
  } catch (...) {
    succeeded(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)));
    throw;
  }
  cuda->synchronize();
  cuda->use(nullptr);  // the caller may destroy its stream
  lock.lock();
  idle.by_device.emplace(device, std::move(cuda));
}

void copy(blas::Cuda& cuda, const Window& from, const Window& to) {
  copy_columns(from.tiling->home_of(from.rect), to.tiling->home_of(to.rect), from.rect,
               from.tiling->element_size, cudaMemcpyDefault, cuda.stream());
}

void release_contexts() {
  auto& idle = per_process<IdleContexts>();
  const std::scoped_lock lock(idle.mutex);
  for (auto& [device, cuda] : idle.by_device) {
    const KeepDevice keep;
    succeeded(cudaSetDevice(device));
    cuda.reset();
  }
  idle.by_device.clear();
}

KeepDevice::KeepDevice(bool needed) {
  if (needed && !succeeded(cudaGetDevice(&device_))) device_ = Layout::host;
}

void KeepDevice::restore() const {
  int now = 0;
  if (device_ != Layout::host && succeeded(cudaGetDevice(&now)) && now != device_) {
    succeeded(cudaSetDevice(device_));
  }
}

}  // namespace tesela::runtime::gpu
