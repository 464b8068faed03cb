#pragma once

// Events and library handles, each of which belongs to the device that was current at its creation.

#include "tests/cuda_double/core/streams.hpp"

namespace cuda_double {

enum class Kind : char { event, cublas, cusolver, cusolver_params, cusparse };

struct Handle {
  Kind kind;
  int device;
  Ticket recorded = nullptr;  ///< of an event
  cudaStream_t stream = nullptr;
  bool lean_getrf = false;  ///< of cuSOLVER's params
};

void* create_handle(Kind kind);
Handle& find_handle(Kind kind, void* handle);
/// The same for a handle that must belong to the current device.
Handle& current_handle(Kind kind, void* handle);
void destroy_handle(Kind kind, void* handle);
void destroy_handles(int device);

}  // namespace cuda_double
