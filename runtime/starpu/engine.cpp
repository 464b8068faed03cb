#include "runtime/starpu/engine.hpp"

#include <starpu.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "runtime/counters.hpp"
#include "runtime/gpu.hpp"
#include "runtime/job.hpp"
#include "runtime/machine.hpp"
#include "runtime/opencl.hpp"
#include "runtime/policy.hpp"
#include "runtime/process.hpp"
#include "runtime/starpu/failures.hpp"
#include "runtime/starpu/gpu_workers.hpp"
#include "runtime/starpu/guards/system.hpp"
#include "runtime/starpu/opencl_workers.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/starpu/tile.hpp"

// No public function empties StarPU's cache of idle buffers.
extern "C" std::size_t _starpu_memory_reclaim_generic(  // NOLINT(bugprone-reserved-identifier)
    unsigned node, unsigned force, std::size_t bytes, starpu_is_prefetch why);

namespace tesela::runtime::starpu {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

struct Engine {
  struct Card {
    int device = 0;
    std::size_t memory = 0;
    std::size_t withheld = 0;  ///< of StarPU's limit
  };

  std::mutex mutex;
  std::shared_ptr<Scheduler> scheduler;
  std::map<std::string, std::string, std::less<>> settings;
  std::vector<Card> gpus;
  bool has_opencl = false;
};

/// CUDA is about to be unloaded, and StarPU would abort at its next call.
void before_exit() {
  note_exit();
  if (starpu_worker_get_id() < 0) Job::finish_all_on(Grid());
}

void choose_settings(Engine& engine, const Machine& found) {
  engine.settings = {
      {"STARPU_SILENT", "1"},
      // It would stack two processes on the same few cores.
      {"STARPU_WORKERS_NOBIND", "1"},
      {"STARPU_NWORKER_PER_CUDA", std::to_string(Scheduler::workers_per_gpu)},
      {"STARPU_CUDA_THREAD_PER_WORKER", "1"},
      // Writing tiles back ahead of need would send each across the bus many times.
      {"STARPU_MINIMUM_CLEAN_BUFFERS", "0"},
      {"STARPU_TARGET_CLEAN_BUFFERS", "0"},
      // It takes 32 MiB at a time, whatever the limit.
      {"STARPU_SUBALLOCATOR", "0"},
  };
  for (const Gpu& card : found.gpus) {
    engine.settings["STARPU_LIMIT_CUDA_" + std::to_string(card.device) + "_MEM"] =
        std::to_string(card.memory / mebibyte + 1);
  }
}

/// Workers that wake together may land on one core, so if they have all cores each keeps its own.
std::vector<Core> cores_to_keep(const Machine& found) {
  std::vector<Core> cores = allowed_cores();
  if (std::ssize(cores) != found.cores) cores.clear();
  return cores;
}

void start_starpu(const Machine& found, const Policy& policy, int opencl_devices) {
  starpu_conf conf{};
  starpu_conf_init(&conf);
  if (policy.is_starpus) {
    conf.sched_policy_name = policy.name;
  } else {
    conf.sched_policy = Scheduler::policy();
  }
  conf.catch_signals = 0;
  conf.ncpus = std::max(found.cores, 1);  // some kernels have no GPU body
  conf.nopencl = opencl_devices;
  conf.ncuda = static_cast<int>(found.gpus.size());
  conf.use_explicit_workers_cuda_gpuid = 1;
  for (std::size_t i = 0; i < std::size(conf.workers_cuda_gpuid) && !found.gpus.empty(); ++i) {
    conf.workers_cuda_gpuid[i] = found.gpus[i % found.gpus.size()].device;
  }
  fill_memory_reserve();
  const SpareThreads threads(conf.ncpus + conf.nopencl + Scheduler::workers_per_gpu * conf.ncuda);
  const int status = starpu_init(&conf);
  if (status != 0) throw Error(std::string("cannot start StarPU: ") + std::strerror(-status));
  Tile::register_interface();
}

/// This and the next need the engine's lock.
void stop_workers(Engine& engine) {
  engine.scheduler->dismiss();
  gpu::aside([] {
    starpu_task_wait_for_all();
    GpuWorkers::release();
    OpenClWorkers::release();
    starpu_shutdown();
  });
  engine.scheduler.reset();
}

void start_workers(Engine& engine, int opencl_devices) {
  if (resources_are_gone())
    throw Error("this call needs workers, which do not survive a fork or an exit");
  note_resources_in_use();

  const Machine found = machine();
  const Policy policy = chosen_policy();
  if (policy.is_starpus && !found.gpus.empty()) {
    throw Error(std::string(policy.name) + " schedules cores alone: set TESELA_GPUS=0");
  }
  std::vector<int> devices = device_numbers(found);
  for (int number = 0; number < opencl_devices; ++number) devices.push_back(~number);
  auto scheduler = std::make_shared<Scheduler>(devices, cores_to_keep(found), policy.by_priority);
  choose_settings(engine, found);
  engine.gpus.clear();
  for (const Gpu& card : found.gpus) engine.gpus.push_back({card.device, card.memory});
  const SharedFailures failures(SharedFailures::Of::devices);
  start_starpu(found, policy, opencl_devices);
  engine.scheduler = std::move(scheduler);
  engine.has_opencl = opencl_devices > 0;
  if (const std::exception_ptr error = failures.latest()) {
    stop_workers(engine);
    forget_machine();  // the next call leaves out a GPU that no longer answers
    std::rethrow_exception(error);
  }
  if (policy.is_starpus) engine.scheduler->settle_cores();
  static std::once_flag watching_exit;
  if (!found.gpus.empty()) std::call_once(watching_exit, std::atexit, before_exit);
  ++counters().starts;
}

int opencl_devices_to_open() {
  const auto found = static_cast<int>(opencl::list().size());
  const int wanted = settings().gpus.value_or(0);
  return wanted > 0 ? std::min(found, wanted) : found;
}

}  // namespace

std::shared_ptr<Scheduler> start() {
  auto& engine = per_process<Engine>();
  const std::scoped_lock lock(engine.mutex);
  if (!engine.scheduler) start_workers(engine, 0);
  return engine.scheduler;
}

void free_idle_buffers(unsigned node) {
  gpu::aside([node] { _starpu_memory_reclaim_generic(node, 0, 0, STARPU_FETCH); });
}

int start_with_opencl() {
  auto& engine = per_process<Engine>();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    {
      const std::scoped_lock lock(engine.mutex);
      // StarPU cannot add workers, and every call that uses them holds the scheduler.
      if (!engine.has_opencl && engine.scheduler.use_count() == 1) stop_workers(engine);
      if (!engine.scheduler) start_workers(engine, opencl_devices_to_open());
      if (engine.has_opencl) return static_cast<int>(engine.gpus.size());
    }
    if (std::chrono::steady_clock::now() > deadline)
      throw Error("OpenCL's workers cannot start until the calls in flight have been waited for");
    Job::finish_all_on(Grid());
  }
}

std::size_t budget_gpu_memory(int gpu, std::size_t needed) {
  const std::shared_ptr<Scheduler> scheduler = start();
  auto& engine = per_process<Engine>();
  const std::scoped_lock lock(engine.mutex);
  if (std::cmp_greater_equal(gpu, engine.gpus.size())) return 0;
  const unsigned node = scheduler->node_of(gpu);
  Engine::Card& card = engine.gpus[gpu];
  std::size_t& withheld = card.withheld;
  const auto held = [&] { return starpu_memory_get_used(node) - withheld; };

  const gpu::Memory found = gpu::memory(card.device);
  if (!found.answers) return 0;
  std::size_t free = found.free;
  // Idle buffers spare the next call like this one any allocation, but must not pile up.
  if (held() > 2 * needed + card.memory / 16) {
    free_idle_buffers(node);
    free = gpu::memory(card.device).free;
  }
  if (held() + free < 2 * needed) {
    gpu::free_idle_arrays();
    free = gpu::memory(card.device).free;
  }
  const auto reachable = static_cast<double>(held() + free);
  const std::size_t budget =
      std::min(card.memory, static_cast<std::size_t>(gpu::share_for_tiles * reachable));

  // StarPU's own limit is fixed, so what lies between the two counts as used.
  const std::size_t excess = static_cast<std::size_t>(starpu_memory_get_total(node)) - budget;
  starpu_memory_allocate(node, excess, STARPU_MEMORY_OVERFLOW);
  starpu_memory_deallocate(node, std::exchange(withheld, excess));
  return budget;
}

std::size_t try_to_allocate(int gpu, std::size_t bytes) {
  const unsigned node = start()->node_of(gpu);
  free_idle_buffers(node);
  const std::size_t piece = std::min(bytes, 16 * mebibyte);
  std::vector<std::uintptr_t> pieces;
  pieces.reserve(bytes / std::max<std::size_t>(piece, 1) + 1);
  while (pieces.size() * piece < bytes) {
    const std::uintptr_t address = starpu_malloc_on_node(node, piece);
    if (address == 0) break;
    pieces.push_back(address);
  }
  for (const std::uintptr_t address : pieces) starpu_free_on_node(node, address, piece);
  return std::min(pieces.size() * piece, bytes);
}

void free_idle_gpu_memory() {
  gpu::free_idle_arrays();
  auto& engine = per_process<Engine>();
  const std::scoped_lock lock(engine.mutex);
  for (int gpu = 0; engine.scheduler && std::cmp_less(gpu, engine.gpus.size()); ++gpu) {
    free_idle_buffers(engine.scheduler->node_of(gpu));
  }
}

void stop() {
  auto& engine = per_process<Engine>();
  const std::scoped_lock lock(engine.mutex);
  if (engine.scheduler) stop_workers(engine);
}

}  // namespace tesela::runtime::starpu

/// The private StarPU calls this in place of getenv.
extern "C" char* tesela_starpu_setting(const char* name) {
  auto& settings = tesela::runtime::per_process<tesela::runtime::starpu::Engine>().settings;
  const auto found = settings.find(name);
  return found == settings.end() ? nullptr : found->second.data();
}

/// StarPU would drop each OpenCL device that has the number of a CUDA device, as the same card.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __wrap__starpu_devices_gpu_clear(void* /*machine*/, int /*kind*/) {}
