#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "perf/profile/profile.hpp"

namespace tesela::profile {

struct Measurement {
  Profile profile;
  /// The parts that failed, with the cause. The profile has what they got before.
  std::vector<std::string> failures;
};

/// Measures the devices that this process computes on, and names the profile after them.
/// `announce` is told each part before it starts.
Measurement measure_machine(double seconds,
                            const std::function<void(const std::string&)>& announce);

/// A file in the folder of profiles that has those devices, whatever its name.
std::optional<std::filesystem::path> stored_profile_of_this_machine();

}  // namespace tesela::profile
