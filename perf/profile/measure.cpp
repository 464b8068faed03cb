#include "perf/profile/measure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "interfaces/io/memory.hpp"
#include "perf/profile/files.hpp"
#include "perf/profile/parts.hpp"

namespace tesela::profile {
namespace {

struct Part {
  std::string name;
  double weight = 0;  ///< in sharing out the time
  void (*measure)(Profile&, int, const Budget&) = nullptr;
  int argument = 0;
};

std::vector<Device> describe_devices(const Machine& found) {
  std::vector<Device> devices{describe_cores(std::max(found.cores, 1))};
  for (const Gpu& gpu : found.gpus) {
    const auto first = std::ranges::find(devices, gpu.name, &Device::model);
    const std::string same_as = first == devices.end() ? "" : first->name;
    devices.push_back({gpu_name(std::ssize(devices) - 1),
                       gpu.name,
                       1,
                       static_cast<Index>(gpu.memory),
                       {},
                       same_as});
  }
  return devices;
}

std::string default_name(const std::vector<Device>& devices) {
  std::string name = fmt::format("{} x {}", devices[0].workers, devices[0].model);
  for (const Device& gpu : devices) {
    if (gpu.name == cpu_name || !gpu.same_as.empty()) continue;
    name +=
        fmt::format(", {} x {}", std::ranges::count(devices, gpu.model, &Device::model), gpu.model);
  }
  return name;
}

/// What one part leaves goes to those after it, so the kernels come late.
std::vector<Part> parts_for(const std::vector<Device>& devices) {
  const auto cores = static_cast<int>(devices[0].workers);
  std::vector<Part> parts{{"cpu power", 1.5, measure_cpu_power, cores},
                          {"cpu runtime", 1.5, measure_cpu_runtime, cores},
                          {"cpu loops", 5, measure_loops, cores},
                          {"cpu kernels", 14, measure_cpu_kernels, cores}};
#if TESELA_CUDA
  const auto add = [&](const char* what, double weight, auto measure, bool for_each_gpu) {
    for (int position = 0; position + 1 < std::ssize(devices); ++position) {
      const Device& gpu = devices[position + 1];
      if (!for_each_gpu && !gpu.same_as.empty()) continue;
      parts.push_back({gpu.name + ' ' + what, weight, measure, position});
    }
  };
  add("runtime", 3, measure_gpu_runtime, false);
  add("links", 2, measure_gpu_links, true);
  add("kernels", 22, measure_gpu_kernels, false);
  add("power", 4, measure_gpu_power, false);
#endif
  return parts;
}

}  // namespace

Measurement measure_machine(double seconds,
                            const std::function<void(const std::string&)>& announce) {
  const Budget whole(seconds);
  Measurement result;
  Profile& profile = result.profile;
  profile.devices = describe_devices(machine());
  profile.name = default_name(profile.devices);
  profile.library = TESELA_VERSION;
  const auto cores = static_cast<int>(profile.devices[0].workers);
  io::require_memory(4.0 * cores * static_cast<double>(bytes_per_core(cores)), "a profile");

  const std::vector<Part> parts = parts_for(profile.devices);
  double weight_left = 0;
  for (const Part& part : parts) weight_left += part.weight;
  for (const Part& part : parts) {
    announce(part.name);
    try {
      part.measure(profile, part.argument, Budget(whole.left() * part.weight / weight_left));
    } catch (const std::exception& error) {
      result.failures.push_back(part.name + ": " + error.what());
    }
    weight_left -= part.weight;
  }
  return result;
}

std::optional<std::filesystem::path> stored_profile_of_this_machine() {
  const std::string name = default_name(describe_devices(machine()));
  std::vector<std::filesystem::path> files = stored_files();
  // One that was not renamed, and so perhaps edited, comes first.
  std::ranges::stable_partition(
      files, [&](const auto& file) { return file.filename() == file_name(name); });
  for (const std::filesystem::path& file : files) {
    try {
      if (default_name(read_profile(file).devices) == name) return file;
    } catch (const Error&) {
      // The folder holds clusters too.
      if (file.filename() == file_name(name)) throw;
    }
  }
  return {};
}

}  // namespace tesela::profile
