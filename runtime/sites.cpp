#include "runtime/sites.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <optional>

#include <tesela/machine.hpp>

#include "runtime/opencl.hpp"
#include "runtime/policy.hpp"
#include "runtime/process.hpp"
#include "runtime/rect.hpp"
#include "runtime/starpu/engine.hpp"

namespace tesela::runtime {
namespace {

// A core takes about 20 us for the first, and 400 us for the second, in each iteration.
constexpr Index entries_worth_a_core = 40'000;
constexpr Index entries_worth_a_task = 500'000;
/// With fewer, an iteration on a GPU is mostly the launches of its kernels.
constexpr Index entries_worth_a_gpu = 2'000'000;
/// With fewer on each, several GPUs mostly wait for each other's sums.
constexpr Index entries_worth_another_gpu = 40'000'000;
/// A block counts its entries, with their padding, in 32 bits.
constexpr Index most_entries_in_a_block = Index{1} << 29;

struct Candidate {
  std::string name;
  std::size_t largest_array = std::numeric_limits<std::size_t>::max();
};

/// Asking OpenCL loads every driver, which is worth it only if Linux shows some GPU.
bool may_have_a_gpu() {
  std::error_code ignored;
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/kfd", "/dev/dxg"}, [&](const char* path) {
    return std::filesystem::exists(path, ignored);
  });
}

std::vector<Candidate> candidates(Devices kind, bool asked_for) {
  std::vector<Candidate> found;
  if (kind == Devices::cuda) {
    for (const Gpu& gpu : machine().gpus)
      found.push_back({"GPU " + std::to_string(gpu.device) + ", " + gpu.name});
  } else if ((asked_for || may_have_a_gpu()) && !chosen_policy().is_starpus) {
    for (const opencl::Device& device : opencl::list()) {
      if (!asked_for && !device.has_own_memory) continue;
      found.push_back(
          {"OpenCL " + std::to_string(found.size()) + ", " + device.name, device.largest_array});
    }
  }
  found.resize(std::min<std::size_t>(found.size(), settings().gpus.value_or(1 << 30)));
  return found;
}

/// With room for padding, and for the sizes in which buffers come.
double bytes_of(const SparseDemand& demand) {
  const bool fsai = demand.setup.preconditioner == Preconditioner::fsai;
  const auto size = static_cast<double>(demand.element_size);
  return 1.7 * (fsai ? 2 : 1) * static_cast<double>(demand.entries) * (size + 4) +
         (fsai ? 12 : 10) * static_cast<double>(demand.rows + 1024) * size;
}

Index block_count(const SparseDemand& demand, Index chosen, Index most_entries) {
  return std::max({demand.setup.blocks > 0 ? Index{demand.setup.blocks} : chosen, Index{1},
                   divide_up(demand.entries + demand.rows, most_entries)});
}

/// As many devices as the work pays for or the memory needs, if they can hold the matrix.
std::optional<Sites> on_devices(const SparseDemand& demand, Devices kind,
                                const std::vector<Candidate>& found) {
  const double bytes = bytes_of(demand);
  const Index worth = settings().gpus || demand.setup.blocks > 0
                          ? std::ssize(found)
                          : std::max<Index>(demand.entries / entries_worth_another_gpu, 1);
  const Index wanted =
      demand.setup.blocks > 0 ? std::min<Index>(worth, demand.setup.blocks) : worth;
  Sites sites{{}, {}, Driver::tasks};
  double room = std::numeric_limits<double>::infinity();
  Index most_entries = most_entries_in_a_block;
  for (const Candidate& candidate : found) {
    const Index count = std::ssize(sites.names) + 1;
    const Site site{kind, static_cast<int>(count - 1)};
    room = std::min(room, static_cast<double>(room_on(site, static_cast<std::size_t>(bytes))));
    most_entries = std::min<Index>(most_entries, static_cast<Index>(candidate.largest_array / 32));
    sites.names.push_back(candidate.name);
    if (count < std::min(wanted, std::ssize(found)) || bytes > room * static_cast<double>(count))
      continue;
    Index blocks = block_count(demand, count, most_entries);
    if (blocks != demand.setup.blocks || blocks < count) blocks = round_up(blocks, count);
    // Neighbouring blocks share a device.
    for (Index k = 0; k < blocks; ++k)
      sites.blocks.push_back({kind, static_cast<int>(k * count / blocks)});
    return sites;
  }
  return {};
}

Sites on_cores(const SparseDemand& demand) {
  const bool forced = settings().direct_below == 0;
  const Index worth = demand.entries / entries_worth_a_core;
  // Finding the machine takes longer than a small solve.
  const bool alone = resources_are_gone() || (worth < 2 && demand.setup.blocks < 2 && !forced);
  const Index cores = alone ? 1 : std::max(machine().cores, 1);
  // Cores draw on memory at different rates, and several blocks each even that out.
  const Index each =
      cores == 1 ? 1 : std::clamp<Index>(demand.entries / cores / (4 * entries_worth_a_task), 1, 4);
  const Index blocks = block_count(demand, std::min(each * cores, worth), most_entries_in_a_block);
  const Index used = std::min(cores, blocks);
  Sites sites{std::vector<Site>(blocks),
              {std::to_string(used) + (used == 1 ? " CPU core" : " CPU cores")},
              used == 1 ? Driver::caller : Driver::team};
  const bool large = used > 1 && demand.entries / blocks >= entries_worth_a_task;
  if (demand.ranks > 1 || ((forced || large) && !resources_are_gone()))
    sites.driver = Driver::tasks;
  return sites;
}

}  // namespace

Sites choose_sites(const SparseDemand& demand) {
  const Devices wanted = demand.setup.devices;
  if (wanted == Devices::cuda || wanted == Devices::opencl) {
    const std::string name = wanted == Devices::cuda ? "CUDA" : "OpenCL";
    const std::vector<Candidate> found = candidates(wanted, true);
    if (found.empty()) throw Error("there is no " + name + " device that Tesela can use");
    if (const std::optional<Sites> sites = on_devices(demand, wanted, found)) return *sites;
    throw Error("the matrix needs about " +
                std::to_string((std::llround(bytes_of(demand)) >> 20) + 1) + " MiB, which the " +
                name + " devices do not have");
  }
  const Settings chosen = settings();
  const bool insisted = chosen.gpus > 0 || chosen.threads == 0;
  if (wanted == Devices::automatic && chosen.gpus != 0 && !resources_are_gone() &&
      (insisted || demand.entries >= entries_worth_a_gpu)) {
    for (const Devices kind : {Devices::cuda, Devices::opencl}) {
      const std::vector<Candidate> found = candidates(kind, false);
      if (!found.empty()) return on_devices(demand, kind, found).value_or(on_cores(demand));
    }
  }
  return on_cores(demand);
}

std::size_t room_on(Site site, std::size_t needed) {
  if (site.kind == Devices::cuda) {
    return site.device < std::ssize(machine().gpus) ? starpu::budget_gpu_memory(site.device, needed)
                                                    : 0;
  }
  const std::vector<opencl::Device> devices = opencl::list();
  if (site.device >= std::ssize(devices)) return 0;
  const std::size_t memory = devices[site.device].memory;
  return std::min(memory, settings().gpu_memory.value_or(memory));
}

}  // namespace tesela::runtime
