#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "blas/cuda/cuda.hpp"
#include "blas/cuda/vendor.hpp"

namespace tesela::blas {

/// In bytes, as a `_bufferSize` function of cuSOLVER's X API gives them.
struct WorkspaceSizes {
  std::size_t device = 0;
  std::size_t host = 0;

  [[nodiscard]] Index device_entries() const { return static_cast<Index>(device) + 1; }
};

/// Runs a routine of that API to its end. `run` takes the two workspaces with their sizes, and
/// info. Returns info: 0, or which of the routine's `pivots` failed.
template <class Run>
Index run_solver(Cuda& cuda, WorkspaceSizes sizes, Index pivots, const Run& run) {
  const Scratch<char> device_work(cuda, sizes.device_entries(), 1);
  std::vector<std::byte> host_work(sizes.host + 1);
  // CUDA 12.0 does not always set it.
  const Scratch<int> info(cuda, 1, 1);
  check(cudaMemsetAsync(info.data, 0, sizeof(int), cuda.stream()), "clearing cuSOLVER's info");
  try {
    run(device_work.data, sizes.device, host_work.data(), sizes.host, info.data);
  } catch (...) {
    cuda.synchronize();  // what it has queued may use the host's workspace
    throw;
  }
  int result = 0;
  download(cuda, &result, info.data, sizeof(result));
  if (result < 0 || result > pivots) throw Error("cuSOLVER gave info " + std::to_string(result));
  return result;
}

}  // namespace tesela::blas
