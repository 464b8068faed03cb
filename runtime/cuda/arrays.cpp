// Matrices that Tesela makes on a GPU. Their memory is kept, so that a repeated solve allocates
// none.

#include <atomic>
#include <map>
#include <mutex>

#include "blas/cuda/vendor.hpp"
#include "runtime/gpu.hpp"
#include "runtime/process.hpp"

namespace tesela::runtime::gpu {
namespace {

using blas::check;
using blas::succeeded;

/// An array of this size that finds no match shows that the program has turned to other work.
constexpr std::size_t large_bytes = std::size_t{16} << 20;
constexpr std::size_t most_idle_arrays = 32;

struct IdleArrays {
  std::mutex mutex;
  std::map<int, std::multimap<std::size_t, void*>> by_device;
  std::atomic<int> era = 0;
};

void* take(int device, std::size_t bytes) {
  auto& idle = per_process<IdleArrays>();
  const std::scoped_lock lock(idle.mutex);
  const auto found = idle.by_device[device].extract(bytes);
  return found ? found.mapped() : nullptr;
}

/// Returns whether the array is kept for the next one of its size.
bool keep_idle(int device, std::size_t bytes, int era, void* data) try {
  // As cudaFree would, since the program's kernels may still read it.
  if (!succeeded(cudaSetDevice(device)) || !succeeded(cudaDeviceSynchronize())) return false;
  auto& idle = per_process<IdleArrays>();
  const std::scoped_lock lock(idle.mutex);
  if (era != idle.era) return false;
  auto& arrays = idle.by_device[device];
  if (arrays.size() == most_idle_arrays)
    succeeded(cudaFree(arrays.extract(arrays.begin()).mapped()));
  arrays.emplace(bytes, data);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void give_back(int device, std::size_t bytes, int era, void* data) {
  if (resources_are_gone()) return;
  const KeepDevice keep;
  if (!keep_idle(device, bytes, era, data)) succeeded(cudaFree(data));
}

}  // namespace

std::shared_ptr<void> allocate(int device, std::size_t bytes, Stream stream, void (*make_room)()) {
  const KeepDevice keep;
  check(cudaSetDevice(device), "selecting a GPU");
  void* data = take(device, bytes);
  if (data == nullptr) {
    if (bytes >= large_bytes) free_idle_arrays();
    if (memory(device).free / 2 < bytes) make_room();
    check(cudaMalloc(&data, bytes), "allocating a matrix on the GPU");
  }
  std::shared_ptr<void> array(data, [=, era = per_process<IdleArrays>().era.load()](void* done) {
    give_back(device, bytes, era, done);
  });
  check(cudaMemsetAsync(data, 0, bytes, static_cast<cudaStream_t>(stream)), "clearing a matrix");
  synchronize(device, stream);
  return array;
}

void free_idle_arrays() {
  auto& idle = per_process<IdleArrays>();
  const std::scoped_lock lock(idle.mutex);
  // The current GPU is left alone, since a kernel that lacks scratch memory may be the caller.
  for (const auto& [device, arrays] : idle.by_device) {
    if (arrays.empty()) continue;
    aside([&device = device, &arrays = arrays] {
      succeeded(cudaSetDevice(device));
      for (const auto& [bytes, data] : arrays) succeeded(cudaFree(data));
    });
  }
  idle.by_device.clear();
}

void retire_arrays() {
  ++per_process<IdleArrays>().era;
  free_idle_arrays();
}

}  // namespace tesela::runtime::gpu
