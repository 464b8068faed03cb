// The runtime lives from its first call until exit, in one process.

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "tests/cuda_double/counters.hpp"
#include "tests/cuda_double/cudart/entry.hpp"

namespace {

std::atomic<pid_t> owner = 0;
std::atomic<bool> unloaded = false;

}  // namespace

cudaError_t cuda_double::state_of_runtime() {
  static std::once_flag started;
  std::call_once(started, [] {
    owner = getpid();
    require(std::atexit([] { unloaded = true; }) == 0, "the double cannot watch for the exit");
  });
  if (unloaded) return cudaErrorCudartUnloading;
  return owner == getpid() ? cudaSuccess : cudaErrorInitializationError;
}

void cuda_double_adopt_runtime() { owner = getpid(); }
