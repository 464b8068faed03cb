#include <tesela/machine.hpp>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <tuple>
#include <utility>

#include "blas/cpu/cpu.hpp"
#include "runtime/counters.hpp"
#include "runtime/gpu.hpp"
#include "runtime/job.hpp"
#include "runtime/machine.hpp"
#include "runtime/process.hpp"
#include "runtime/share.hpp"
#include "runtime/starpu/engine.hpp"
#include "runtime/tuning.hpp"

namespace tesela {
namespace runtime {
namespace {

constexpr int most_threads = 512;

struct Chosen {
  std::mutex mutex;
  std::optional<Settings> settings;
};

struct Found {
  std::mutex mutex;
  std::optional<Machine> machine;
};

/// Takes about a millisecond.
template <class T>
double measure_core_rate() {
  constexpr Index n = 160;
  const std::vector<T> input(n * n, 1);
  std::vector<T> output(n * n);
  const blas::View<const T> a{input.data(), n, n, n};
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int run = 0; run < 4; ++run) {
    const auto start = std::chrono::steady_clock::now();
    blas::gemm<T>(blas::Cpu::local(), 1, a, a, 0, {output.data(), n, n, n});
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return 2.0 * n * n * n / best.count();
}

std::vector<Gpu> find_gpus(const Settings& chosen, Neighbours neighbours) {
  if (chosen.gpus == 0 || resources_are_gone()) return {};
  std::vector<Gpu> visible = gpu::list();
  std::erase_if(visible, [](const Gpu& card) { return card.device >= most_gpus; });
  std::vector<Gpu> gpus =
      share_of_gpus(visible, neighbours.have_own_gpus ? Neighbours() : neighbours);
  gpus.resize(std::min<std::size_t>(gpus.size(), chosen.gpus.value_or(most_gpus)));
  // Asking a GPU for its free memory costs some of it, so only our own are asked.
  for (Gpu& card : gpus) {
    const gpu::Memory memory = gpu::memory(card.device);
    const double usable = gpu::share_for_tiles * static_cast<double>(memory.free);
    const double fair =
        usable * static_cast<double>(card.memory) / static_cast<double>(memory.total);
    card.memory = std::min(static_cast<std::size_t>(usable),
                           chosen.gpu_memory.value_or(static_cast<std::size_t>(fair)));
  }
  std::erase_if(gpus, [](const Gpu& card) { return card.memory == 0; });
  return gpus;
}

Machine find_machine() {
  const Settings chosen = settings();
  const Neighbours neighbours = neighbours_from_environment();
  Machine found;
  found.gpus = find_gpus(chosen, neighbours);
  found.cores = std::clamp(chosen.threads ? *chosen.threads : share_of_cores(neighbours),
                           found.gpus.empty() ? 1 : 0, most_threads);
  found.core_rates = {measure_core_rate<float>(), measure_core_rate<double>()};
  found.cpu_kernels = blas::Cpu::kernels();
  found.tuning = stored_tuning();
  return found;
}

void require_no_call_in_flight() {
  if (Job::any_in_flight()) throw Error("a call has not been waited for");
}

}  // namespace

void forget_machine() {
  auto& found = per_process<Found>();
  const std::scoped_lock lock(found.mutex);
  found.machine.reset();
}

}  // namespace runtime

Settings settings() {
  auto& chosen = runtime::per_process<runtime::Chosen>();
  const std::scoped_lock lock(chosen.mutex);
  if (!chosen.settings) chosen.settings = runtime::settings_from_environment();
  return *chosen.settings;
}

void configure(const Settings& wanted) {
  if (wanted.threads.value_or(0) < 0 || wanted.gpus.value_or(0) < 0 ||
      wanted.direct_below.value_or(0) < 0 ||
      (wanted.tile && (wanted.tile->rows < 1 || wanted.tile->cols < 1))) {
    throw Error("configure: a count is negative or the tile is empty");
  }
  runtime::require_no_call_in_flight();
  auto& chosen = runtime::per_process<runtime::Chosen>();
  std::unique_lock lock(chosen.mutex);
  const std::optional<Settings> before = std::exchange(chosen.settings, wanted);
  lock.unlock();
  if (before && std::tie(before->threads, before->gpus, before->gpu_memory) !=
                    std::tie(wanted.threads, wanted.gpus, wanted.gpu_memory)) {
    stop();
  }
}

void stop() {
  runtime::require_no_call_in_flight();
  if (runtime::resources_are_gone()) return;
  runtime::starpu::stop();
  runtime::gpu::release_contexts();
  runtime::gpu::retire_arrays();
  runtime::forget_machine();
}

Machine machine() {
  auto& found = runtime::per_process<runtime::Found>();
  const std::scoped_lock lock(found.mutex);
  if (!found.machine) found.machine = runtime::find_machine();
  return *found.machine;
}

}  // namespace tesela
