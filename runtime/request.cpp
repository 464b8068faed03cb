#include "runtime/request.hpp"

#include <algorithm>
#include <string>

#include "runtime/job.hpp"
#include "runtime/network.hpp"
#include "runtime/process.hpp"
#include "runtime/recorder.hpp"
#include "runtime/replay.hpp"
#include "runtime/starpu/engine.hpp"

namespace tesela::runtime {
namespace {

bool has_entries(const Argument& argument) {
  return argument.layout->rows > 0 && argument.layout->cols > 0;
}

/// The grid of the distributed arguments, if there are any.
std::optional<Grid> grid_of(std::span<const Argument> arguments, const std::string& routine) {
  std::optional<Grid> grid;
  for (const Argument& argument : arguments) {
    const auto& distribution = argument.layout->distribution;
    if (!distribution) continue;
    if (Recording::current() == nullptr && argument.layout->data == nullptr) {
      throw Error(routine + ": an unallocated matrix can only be recorded");
    }
    if (grid && *grid != distribution->grid)
      throw Error(routine + ": the matrices are on different grids");
    grid = distribution->grid;
  }
  return grid;
}

/// A triangle may be interleaved with another operand; whole matrices may not.
void refuse_aliases(std::span<const Argument> arguments, const std::string& routine) {
  for (const Argument& output : arguments) {
    for (const Argument& other : arguments) {
      if (output.written && &other != &output && output.part == Part::all &&
          other.part == Part::all && (output.layout->distribution == other.layout->distribution) &&
          overlap(*output.layout, *other.layout)) {
        throw Error(routine + ": the result overlaps another operand");
      }
    }
  }
}

Demand demand_of(const Work& work, char type, std::span<const Argument> arguments) {
  Demand demand;
  demand.work = work;
  demand.single_precision = type == 's' || type == 'c';
  for (const Argument& argument : arguments) {
    const Layout& layout = *argument.layout;
    if (layout.distribution && layout.distribution->grid.size() > 1 && demand.block == 0) {
      demand.block =
          (layout.transposed ? layout.distribution->rows : layout.distribution->cols).block;
    }
    demand.element_size = std::max(demand.element_size, layout.element_size);
    demand.rows = std::max(demand.rows, layout.transposed ? layout.cols : layout.rows);
    const double bytes = volume(layout.rows, layout.cols, layout.element_size) /
                         (argument.part == Part::all ? 1 : 2);
    (layout.device == Layout::host ? demand.host_bytes : demand.device_bytes) += bytes;
  }
  return demand;
}

/// The memory in which a direct call would run, if the arguments allow one. Whole matrices on the
/// host may visit a GPU, if they are small beside what is there.
std::optional<int> direct_memory(std::span<const Argument> arguments, const Demand& demand) {
  constexpr double small_bytes = 1 << 20;
  const auto first = std::ranges::find_if(arguments, &Argument::on_gpu);
  if (first == arguments.end()) return Layout::host;
  const int device = first->layout->device;
  const bool visits = demand.host_bytes <= std::max(small_bytes, demand.device_bytes / 256);
  const bool all_there = std::ranges::all_of(arguments, [&](const Argument& argument) {
    if (argument.on_gpu()) return argument.layout->device == device;
    return !has_entries(argument) || (visits && argument.part == Part::all);
  });
  return all_there ? std::optional(device) : std::nullopt;
}

std::optional<int> position_of(int device, const Machine& machine) {
  const auto found = std::ranges::find(machine.gpus, device, &Gpu::device);
  if (found == machine.gpus.end()) return {};
  return static_cast<int>(found - machine.gpus.begin());
}

}  // namespace

Request::Request(const Work& work, char type, std::span<const Argument> arguments)
    : arguments_(arguments),
      grid_(grid_of(arguments, work.routine)),
      demand_(demand_of(work, type, arguments)) {
  refuse_aliases(arguments, work.routine);
}

Route Request::route() const {
  const std::optional<int> device = direct_memory(arguments_, demand_);
  if (grid_ || Recording::current() != nullptr || Replay::current() != nullptr || !device)
    return Route::tasks;
  const bool on_host = *device == Layout::host;
  const Route direct = on_host ? Route::one_core : Route::one_stream;
  if (!on_host && demand_.work.needs_cores) return Route::tasks;
  if (resources_are_gone()) return direct;
  if (std::ranges::any_of(arguments_, Job::must_be_followed)) return Route::tasks;
  const Settings chosen = settings();
  if (on_host && suits_a_team(demand_, chosen, machine)) return Route::team;
  if (on_host) return is_small(demand_, chosen) ? direct : Route::tasks;
  const Machine local = machine();
  const std::optional<int> position = position_of(*device, local);
  if (!position) return direct;
  Demand demand = demand_;
  demand.home_gpus = {*position};
  return suits_one_stream(demand, local, chosen) ? direct : Route::tasks;
}

Plan Request::plan(Machine local) const {
  const Recording* const recording = Recording::current();
  const Grid on = grid();
  Network* const network = recording == nullptr ? on.network().get() : nullptr;
  // What is in flight shapes the graph, so it has to be the same on every rank.
  if (network != nullptr && network->minimum(network->out_of_step.exchange(false) ? 0 : 1) == 0)
    Job::finish_all_on(on);

  Demand demand = demand_;
  demand.ranks = on.size();
  const Job::Kind on_gpus{true, recording, on};
  for (const Argument& argument : arguments_) {
    demand.follows_gpus |= Job::in_flight(*argument.layout, &on_gpus);
    if (!argument.on_gpu()) continue;
    const std::optional<int> position = position_of(argument.layout->device, local);
    if (!position || on.size() > 1) {
      throw Error(std::string(demand.work.routine) + ": a matrix is on GPU " +
                  std::to_string(argument.layout->device) + ", which this call cannot use");
    }
    if (std::ranges::count(demand.home_gpus, *position) == 0) demand.home_gpus.push_back(*position);
  }

  Plan plan = make_plan(demand, network != nullptr ? network->common_machine() : local, settings());
  if (plan.gpus.empty() || recording != nullptr) return plan;
  if (network != nullptr && network->common_machine().gpus.size() > local.gpus.size()) {
    throw Error(std::string(demand.work.routine) + ": the grid was made when there were more GPUs");
  }

  // The application may have taken GPU memory since start-up.
  const auto needed =
      static_cast<std::size_t>((demand.host_bytes + demand.device_bytes) / demand.ranks);
  for (const int gpu : plan.gpus) {
    local.gpus[gpu].memory = starpu::budget_gpu_memory(gpu, needed);
    plan.task_memory = std::min(plan.task_memory, local.gpus[gpu].memory / tasks_per_gpu_memory);
  }
  if (network != nullptr) return plan;
  if (plan.task_memory == 0 && demand.home_gpus.empty()) {  // one has failed, or is full
    local.gpus.clear();
    local.cores = std::max(local.cores, 1);
  }
  return make_plan(demand, local, settings());
}

}  // namespace tesela::runtime
