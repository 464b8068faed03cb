#include "runtime/flow.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "runtime/counters.hpp"
#include "runtime/gpu.hpp"
#include "runtime/host_array.hpp"
#include "runtime/job.hpp"
#include "runtime/kernel_chain.hpp"
#include "runtime/network.hpp"
#include "runtime/process.hpp"
#include "runtime/starpu/engine.hpp"
#include "runtime/starpu/executor.hpp"
#include "runtime/together.hpp"
#include "runtime/trace.hpp"

namespace tesela::runtime {

struct Flow::State {
  struct Stored {
    std::byte* home = nullptr;  ///< null if it lives on a device
    std::size_t bytes = 0;
    Window window = {};                     ///< if there are tasks
    int operand = KernelChain::no_operand;  ///< in the open task
  };

  State(const Sites& chosen, const Grid& ranks) : sites(chosen), grid(ranks) {}

  const Sites& sites;
  const Grid& grid;
  Index tasks = 0;
  std::vector<Stored> arrays;
  std::vector<HostArray<std::byte>> owned;
  std::map<int, std::size_t> bytes_by_device;
  std::deque<Reading> readings;

  std::unique_ptr<blas::Team> team;

  SteeredExecutor* executor = nullptr;
  int first_gpu = 0;  ///< the scheduler's number for device 0
  std::unique_ptr<KernelChain> open;
  std::vector<int> open_arrays;

  void run_as_tasks(const std::function<void()>& body);
};

void Flow::run(const char* routine, char type, const Sites& sites, const Grid& grid,
               const std::function<void(Flow&)>& body) {
  const auto start = trace::Clock::now();
  State state(sites, grid);
  Flow flow(state);
  const bool has_workers = !resources_are_gone() || !sites.blocks[0].on_cores() || grid.size() > 1;
  if (sites.driver == Driver::tasks && has_workers) {
    state.run_as_tasks([&] { body(flow); });
  } else {
    ++counters().direct_calls;
    if (sites.driver == Driver::team && has_workers) state.team = starpu::make_team(state.tasks);
    body(flow);
  }
  if (trace::enabled()) trace::add({routine, trace::lane_of_caller(), start});
  log_call(type, routine, state.tasks);
}

void Flow::State::run_as_tasks(const std::function<void()>& body) {
  const Devices kind = sites.blocks[0].kind;
  const gpu::KeepDevice keep(kind == Devices::cuda);
  std::shared_ptr<Job> job;
  std::exception_ptr error;
  try {
    together(grid, [&] {
      if (kind == Devices::opencl) first_gpu = starpu::start_with_opencl();
      if (resources_are_gone())
        throw Error("this solve needs workers, which do not survive a fork");
      Plan plan;
      for (const Site& site : sites.blocks) {
        if (!site.on_cores()) plan.gpus.push_back(first_gpu + site.device);
      }
      plan.workers = static_cast<int>(sites.blocks.size());
      plan.prefetch = true;
      job = std::make_shared<Job>(Job::Kind{kind == Devices::cuda, nullptr, grid});
      std::unique_ptr<SteeredExecutor> made = starpu::make_executor(plan, grid, job->outcome());
      executor = made.get();
      job->begin(std::move(made), {}, plan);
      body();
    });
  } catch (...) {
    error = std::current_exception();
  }
  open.reset();
  if (executor != nullptr) {
    executor->seal();
    executor->drain({});
  }
  arrays.clear();  // needs the executor's workers
  if (error) {
    if (job) job->give_up();
    // Another rank may have noticed this one's failure first.
    try {
      if (job && job->outcome().error()) std::rethrow_exception(job->outcome().error());
    } catch (const FailedElsewhere&) {  // NOLINT(bugprone-empty-catch): `error` says more
    }
    std::rethrow_exception(error);
  }
  job->seal();
  job->wait();
}

int Flow::add(Site site, const void* home, Index size, std::size_t element_size) {
  State::Stored stored{static_cast<std::byte*>(const_cast<void*>(home)),
                       static_cast<std::size_t>(size) * element_size};
  if (site.on_cores() && home == nullptr)
    stored.home = state_.owned.emplace_back(static_cast<Index>(stored.bytes)).data();
  // A buffer on a device may be an eighth larger than its array.
  if (!site.on_cores()) state_.bytes_by_device[site.device] += stored.bytes / 8 * 9 + 512;
  if (state_.executor != nullptr) {
    stored.window = make_workspace(size, 1, element_size, {state_.grid.rank()});
    stored.window.tiling->workspace = stored.home == nullptr;
    stored.window.tiling->home = {stored.home, size};
  }
  state_.arrays.push_back(std::move(stored));
  return static_cast<int>(state_.arrays.size()) - 1;
}

void Flow::require_room() {
  together(state_.grid, [&] {
    for (const auto& [device, bytes] : state_.bytes_by_device) {
      const Devices kind = state_.sites.blocks[0].kind;
      std::size_t room = room_on({kind, device}, bytes);
      // OpenCL does not tell how much is free.
      if (kind == Devices::opencl && bytes <= room)
        room = starpu::try_to_allocate(state_.first_gpu + device, bytes);
      if (bytes <= room) continue;
      throw Error(state_.sites.names[device] + " has " + std::to_string(room >> 20) +
                  " MiB free, and its blocks need " + std::to_string((bytes >> 20) + 1));
    }
  });
}

bool Flow::open(const char* name, Site site, Urgency urgency) {
  if (state_.executor == nullptr || state_.open) return false;
  state_.open = std::make_unique<KernelChain>();
  Task& task = *state_.open;
  task.kernel = name;
  task.rank = state_.grid.rank();
  task.gpu = site.on_cores() ? Task::cores : state_.first_gpu + site.device;
  task.priority = urgency == Urgency::others_wait ? 1 : 0;
  // An OpenCL device has only the one worker.
  task.role =
      urgency == Urgency::others_wait || site.kind == Devices::opencl ? Role::panel : Role::move;
  return true;
}

void Flow::close() {
  for (const int array : state_.open_arrays) state_.arrays[array].operand = KernelChain::no_operand;
  state_.open_arrays.clear();
  std::unique_ptr<KernelChain> task = std::move(state_.open);
  if (task->links.empty()) return;
  ++state_.tasks;
  state_.executor->submit(std::move(task));
}

void Flow::task_for_each_block(const char* name, Urgency urgency,
                               const std::function<void(std::size_t)>& body) {
  const std::vector<Site>& blocks = state_.sites.blocks;
  if (state_.team) {
    state_.team->run(blas::Cpu::local(), std::ssize(blocks), [&](blas::Cpu& /*cpu*/, Index block) {
      body(static_cast<std::size_t>(block));
    });
    return;
  }
  for (std::size_t k = 0; k < blocks.size(); ++k) task(name, blocks[k], urgency, [&] { body(k); });
}

void Flow::add_launch(std::size_t kernel, Index threads, std::span<const Use> uses) {
  blas::sparse::Launch launch{kernel, std::max<Index>(threads, 1)};
  for (std::size_t k = 0; k < uses.size(); ++k) {
    const Use& use = uses[k];
    launch.arguments[k] = {use.array < 0 ? nullptr : state_.arrays[use.array].home, use.value};
  }
  if (state_.executor == nullptr) {
    blas::sparse::launch(blas::Cpu::local(), launch);
    return;
  }

  KernelChain& task = *state_.open;
  KernelChain::Link& link = task.links.emplace_back(KernelChain::Link{launch});
  link.operands.fill(KernelChain::no_operand);
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (uses[k].array < 0) continue;
    State::Stored& stored = state_.arrays[uses[k].array];
    if (stored.operand == KernelChain::no_operand) {
      stored.operand = static_cast<int>(task.operands.size());
      task.operands.push_back({stored.window});
      state_.open_arrays.push_back(uses[k].array);
    }
    if (uses[k].writes) task.operands[stored.operand].access = Access::update;
    link.operands[k] = stored.operand;
  }
}

void Flow::pass(int array, bool outgoing, int rank) {
  const Window& window = state_.arrays[array].window;
  outgoing ? state_.executor->send(window, rank) : state_.executor->receive(window, rank);
}

const Flow::Reading& Flow::read_bytes(int array, void* into) {
  const State::Stored& stored = state_.arrays[array];
  const auto copy = [into, bytes = stored.bytes](const std::byte* entries) {
    if (into != nullptr) std::memcpy(into, entries, bytes);
  };
  // Only the latest are waited for, and a long solve makes many.
  while (state_.readings.size() > 1024 && state_.readings.front()) state_.readings.pop_front();
  Reading& reading = state_.readings.emplace_back(state_.executor == nullptr);
  if (state_.executor == nullptr) {
    copy(stored.home);
  } else {
    state_.executor->read(stored.window, copy, reading);
  }
  return reading;
}

void Flow::wait_for(const Reading& reading) {
  if (state_.executor == nullptr) return;
  state_.executor->wait_for(reading);
  // Ranks go on from what they have read, so none may be ahead of another's failure.
  Company(state_.grid).agree();
}

}  // namespace tesela::runtime
