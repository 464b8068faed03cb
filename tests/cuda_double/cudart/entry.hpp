#pragma once

#include <type_traits>

#include <cuda_runtime_api.h>

#include "tests/cuda_double/core/call.hpp"
#include "tests/cuda_double/core/settings.hpp"

namespace cuda_double {

inline thread_local cudaError_t last_error = cudaSuccess;

/// An error in the child of a process that has started the runtime, and in exit handlers that were
/// registered before that start.
cudaError_t state_of_runtime();

/// Runs the body of a runtime entry point. A body that returns nothing has succeeded.
template <class Body>
cudaError_t runtime_call(const char* function, cudaError_t injected, Body body) {
  // Before the lock, which a thread that the fork has left behind may hold.
  if (const cudaError_t state = state_of_runtime(); state != cudaSuccess) return last_error = state;
  const Call call(function);
  cudaError_t status = cudaSuccess;
  if (call.fails()) {
    status = call.devices_lost() ? cudaErrorLaunchFailure : injected;
  } else if (settings().devices == 0) {
    status = cudaErrorNoDevice;
  } else if constexpr (std::is_void_v<decltype(body())>) {
    body();
  } else {
    status = body();
  }
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

}  // namespace cuda_double
