#include <unistd.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "perf/profile/parts.hpp"
#include "perf/profile/power.hpp"
#include "perf/profile/shapes.hpp"
#include "perf/profile/team.hpp"
#include "perf/profile/workbench.hpp"
#include "runtime/tuning.hpp"

namespace tesela::profile {
namespace {

Index host_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

/// Of one data cache at each level.
std::vector<Index> cache_bytes() {
  std::vector<Index> sizes;
  for (int index = 0;; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::string type;
    Index kibibytes = 0;
    if (!(std::ifstream(folder + "/size") >> kibibytes)) return sizes;
    std::ifstream(folder + "/type") >> type;
    if (type != "Instruction") sizes.push_back(kibibytes * 1024);
  }
}

/// One core's. What it reads is the smaller part, as panels are beside the matrix that they update.
class Fields {
public:
  struct Pair {
    Field written;
    Field read;
  };

  explicit Fields(Index bytes)
      : singles_(Noise::generate<float>(bytes / 4)), doubles_(Noise::generate<double>(bytes / 8)) {}

  Pair pair() {
    const std::span singles(singles_);
    const std::span doubles(doubles_);
    const std::size_t split = doubles.size() / 4;
    return {{singles.subspan(2 * split), doubles.subspan(split)},
            {singles.first(2 * split), doubles.first(split)}};
  }

private:
  std::vector<float> singles_;
  std::vector<double> doubles_;
};

/// Runs a call on several cores at once, each with its own operands.
class Cores {
public:
  explicit Cores(int count) : cpus_(count), fields_(count) {}

  Timing run(const KernelTime& call, const Workbench<blas::Cpu>::Use& use) {
    return mean(team_.run(call.busy, [&](Index member, const Meet& meet) {
      // Its own thread touches the memory first, so that it lies near.
      std::optional<Fields>& own = fields_[member];
      const Fields::Pair fields =
          (own ? *own : own.emplace(bytes_per_core(static_cast<int>(cpus_.size())))).pair();
      const Workbench<blas::Cpu> workbench{cpus_[member],  {singles_.data(), doubles_.data()},
                                           [] {},          std::memcpy,
                                           fields.written, fields.read};
      return workbench.with(call, [&](const Workload& workload) {
        meet();
        return use(workload);
      });
    }));
  }

private:
  Team team_;
  std::vector<blas::Cpu> cpus_;
  std::vector<std::optional<Fields>> fields_;
  std::vector<float> singles_ = Noise::generate<float>();
  std::vector<double> doubles_ = Noise::generate<double>();
};

std::vector<Index> alone_and_all(int cores) {
  return cores > 1 ? std::vector<Index>{1, cores} : std::vector<Index>{1};
}

}  // namespace

Device describe_cores(int cores) {
  return {cpu_name, runtime::processor_model(), cores, host_bytes(), cache_bytes(), ""};
}

Index bytes_per_core(int cores) { return std::min(Index{64} << 20, host_bytes() / 16 / cores); }

void measure_cpu_kernels(Profile& profile, int cores, const Budget& budget) {
  // No height is a power of two, at which columns would collide in the caches.
  const Shapes shapes{{24, 48, 96, 192, 384, 768}, {1200, 4800}, 1200, {"d"}};
  std::vector<KernelTime> calls;
  for (KernelTime call : calls_for(shapes)) {
    // The plan cuts any larger task.
    if (call.flops > 6e9 || call.bytes > 60'000'000) continue;
    for (const Index busy : alone_and_all(cores)) {
      call.busy = busy;
      calls.push_back(call);
    }
  }
  Cores team(cores);
  const auto time_call = [&](const KernelTime& call, Allowance allowance) {
    return team.run(call, [&](const Workload& work) { return time(work, allowance); });
  };
  time_calls(profile, calls, bytes_per_core(cores), budget, time_call);
  if (std::ranges::count(profile.kernels, "gemm", &KernelTime::kernel) > 0) return;
  // Whatever the budget: without a product, nothing can be simulated.
  KernelTime product = describe_call("gemm", "nt", "d", 192, 192, 192);
  product.busy = 1;
  time_calls(profile, {product}, bytes_per_core(cores), Budget(1e6), time_call);
}

void measure_cpu_power(Profile& profile, int cores, const Budget& budget) {
  Cores team(cores);
  const double seconds = std::min(budget.left() / 4, 0.5);
  const auto idle = [&] { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); };
  profile.power.push_back({cpu_name, "idle", 0, 0, cpu_watts(idle)});
  KernelTime call = describe_call("gemm", "nt", "d", 384, 384, 384);
  for (const Index busy : alone_and_all(cores)) {
    call.busy = busy;
    Timing timing;
    const std::optional<double> watts = cpu_watts([&] {
      timing = team.run(call, [&](const Workload& work) { return sustain(work, seconds); });
    });
    const double rate = static_cast<double>(busy) * call.flops / timing.seconds;
    profile.power.push_back({cpu_name, "gemm", busy, rate, watts});
  }
}

}  // namespace tesela::profile
