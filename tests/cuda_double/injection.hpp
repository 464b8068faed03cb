#pragma once

// How a test makes the double fail, from within the process.

#include <string_view>

namespace cuda_double {

enum class Fault : char {
  none,
  call,  ///< this call does nothing, and returns an error
  /// So do all later ones that need a device, on every device, and queued work never runs.
  devices_lost,
};

}  // namespace cuda_double

/// Has `decide` asked about each call, under the double's lock, with the function's documented
/// name. Null ends that. Find it with dlsym(RTLD_DEFAULT, ...).
extern "C" void cuda_double_inject(cuda_double::Fault (*decide)(std::string_view function));
