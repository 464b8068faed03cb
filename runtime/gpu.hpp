#pragma once

// What the runtime asks of CUDA. cuda/ has it; in a build without CUDA, no_gpu.cpp finds no GPU.

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/tiling.hpp"

namespace tesela::blas {
class Cuda;
}

namespace tesela::runtime::gpu {

/// Of a GPU's free memory. The rest is for cuBLAS, cuSOLVER, scratch memory and the application.
constexpr double share_for_tiles = 0.85;

/// Every GPU that Tesela could use, with its total memory. None without a driver or cuBLAS.
std::vector<Gpu> list();

struct Memory {
  std::size_t free = 0;
  std::size_t total = 1;
  bool answers = false;  ///< it does not after a fault, which lasts as long as the process
};
/// Nothing is free on a GPU that cannot be opened.
Memory memory(int device);

/// Throws unless `data` is in a GPU's memory.
int device_holding(const void* data);
bool is_pinned(const void* data);

/// Set to zero. If memory is short, it calls `make_room` first.
std::shared_ptr<void> allocate(int device, std::size_t bytes, Stream stream, void (*make_room)());
/// Frees what `allocate` keeps for its next use.
void free_idle_arrays();
/// Nor will it keep those now in use, since the program may be about to reset a GPU.
void retire_arrays();

void synchronize(int device, Stream stream);

/// Has `work` queue kernels on a stream, and waits for them.
void run_on_stream(int device, Stream stream, const std::function<void(blas::Cuda&)>& work);
/// Queues a copy between the homes of two windows, one on the host and one on the GPU.
void copy(blas::Cuda& cuda, const Window& from, const Window& to);
/// Frees what `run_on_stream` keeps for its next use.
void release_contexts();

/// Puts the thread's current GPU back at the end of the scope, since StarPU changes it.
class KeepDevice {
public:
  explicit KeepDevice(bool needed = true);
  KeepDevice(const KeepDevice&) = delete;
  KeepDevice& operator=(const KeepDevice&) = delete;
  ~KeepDevice() { restore(); }

private:
  void restore() const;

  int device_ = Layout::host;
};

/// Runs `work`, which changes the current GPU and throws nothing, on a thread of its own if there
/// is one to be had. Switching back would open the caller's GPU too.
void aside(const auto& work) {
  std::thread own;
  try {
    own = std::thread(std::cref(work));
  } catch (const std::exception&) {
    const KeepDevice keep;
    work();
    return;
  }
  own.join();
}

}  // namespace tesela::runtime::gpu
