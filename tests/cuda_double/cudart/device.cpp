// Devices and errors.

#include <bitset>
#include <cstdio>

#include "tests/cuda_double/core/handles.hpp"
#include "tests/cuda_double/cudart/entry.hpp"

using namespace cuda_double;

namespace {

std::bitset<most_devices> enabled_peers[most_devices];

bool can_access(int device, int peer) {
  require_device(device);
  require_device(peer);
  return device != peer && settings().card.peer_access;
}

int attribute_value(cudaDeviceAttr attribute) {
  const Card& card = settings().card;
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor:
      return card.major;
    case cudaDevAttrComputeCapabilityMinor:
      return card.minor;
    case cudaDevAttrMultiProcessorCount:
      return card.multiprocessors;
    case cudaDevAttrClockRate:
      return card.kilohertz;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return card.single_to_double_ratio;
    default:
      violation("the double does not know attribute " + std::to_string(attribute));
  }
}

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* meaning;
};

ErrorText text_of(cudaError_t error) {
#define TEXT(code, meaning) \
  { code, #code, meaning }
  constexpr ErrorText texts[] = {
      TEXT(cudaSuccess, "no error"),
      TEXT(cudaErrorInvalidValue, "invalid argument"),
      TEXT(cudaErrorMemoryAllocation, "out of memory"),
      TEXT(cudaErrorInitializationError, "initialization error"),
      TEXT(cudaErrorCudartUnloading, "driver shutting down"),
      TEXT(cudaErrorInsufficientDriver, "the driver is older than the runtime"),
      TEXT(cudaErrorDevicesUnavailable, "the device is busy or unavailable"),
      TEXT(cudaErrorNoDevice, "no CUDA-capable device is detected"),
      TEXT(cudaErrorInvalidDevice, "invalid device ordinal"),
      TEXT(cudaErrorNoKernelImageForDevice, "no kernel image is available for the device"),
      TEXT(cudaErrorNotReady, "device not ready"),
      TEXT(cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
      TEXT(cudaErrorPeerAccessUnsupported, "peer access is not supported"),
      TEXT(cudaErrorHostMemoryAlreadyRegistered, "part of the range is already registered"),
      TEXT(cudaErrorLaunchFailure, "unspecified launch failure"),
  };
#undef TEXT
  for (const ErrorText& text : texts) {
    if (text.error == error) return text;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 0;
  return runtime_call(__func__, cudaErrorInsufficientDriver, [&] { *count = settings().devices; });
}

cudaError_t cudaGetDevice(int* device) {
  return runtime_call(__func__, cudaErrorInitializationError,
                      [&] { *device = this_thread().device; });
}

cudaError_t cudaSetDevice(int device) {
  return runtime_call(__func__, cudaErrorDevicesUnavailable, [&] {
    require_device(device);
    this_thread().device = device;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return runtime_call(__func__, cudaErrorInitializationError, [&] {
    require_device(device);
    const Card& card = settings().card;
    *prop = {};
    std::snprintf(prop->name, sizeof prop->name, "%s", card.name);
    prop->uuid.bytes[0] = static_cast<char>(device + 1);
    prop->pciBusID = device + 1;
    prop->major = card.major;
    prop->minor = card.minor;
    prop->multiProcessorCount = card.multiprocessors;
    prop->totalGlobalMem = card.memory;
    prop->memPitch = largest_pitch;
    prop->warpSize = 32;
    prop->maxThreadsPerBlock = most_threads_per_block;
    prop->maxGridSize[0] = most_blocks_x;
    prop->maxGridSize[1] = prop->maxGridSize[2] = most_blocks_y;
    prop->asyncEngineCount = 2;
    prop->concurrentKernels = prop->streamPrioritiesSupported = 1;
    prop->unifiedAddressing = prop->canMapHostMemory = prop->hostRegisterSupported = 1;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return runtime_call(__func__, cudaErrorInitializationError, [&] {
    require_device(device);
    *value = attribute_value(attr);
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  return runtime_call(__func__, cudaErrorInitializationError,
                      [&] { *canAccessPeer = can_access(device, peerDevice) ? 1 : 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  return runtime_call(__func__, cudaErrorPeerAccessUnsupported, [&] {
    const int device = this_thread().device;
    require(flags == 0, "flags must be 0");
    require(can_access(device, peerDevice), "the device cannot access that peer");
    if (enabled_peers[device][peerDevice]) return cudaErrorPeerAccessAlreadyEnabled;
    enabled_peers[device].set(peerDevice);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return runtime_call(__func__, cudaErrorLaunchFailure,
                      [] { synchronize_device(this_thread().device); });
}

cudaError_t cudaDeviceReset() {
  return runtime_call(__func__, cudaErrorInitializationError, [] {
    const int device = this_thread().device;
    synchronize_device(device);
    destroy_handles(device);
    destroy_streams(device);
    release_all(device);
    enabled_peers[device].reset();
  });
}

cudaError_t cudaGetLastError() {
  const Call call(__func__);
  return std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
  const Call call(__func__);
  return last_error;
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }
