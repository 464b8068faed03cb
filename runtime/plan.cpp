#include "runtime/plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tesela::runtime {
namespace {

constexpr Index default_direct_below = 400;

// What a GPU costs beside its flops. The bus figure is that of staged copies over PCIe 3.
constexpr double bus_bytes_per_second = 10e9;
constexpr double gpu_call_seconds = 1e-3;
constexpr double seconds_worth_another_gpu = 10e-3;

constexpr Index least_gpu_tile = 32;

Index nearest_multiple(double value, Index step, Index least, Index most) {
  return std::clamp(std::lround(value / static_cast<double>(step)) * step, least, most);
}

/// Work over critical path grows as the square of the number of block columns, and a kernel gains
/// ever less from width. Multiples of 48 fill the register tiles.
Index cpu_tile(const Work& work, int cores, Index widest) {
  const auto order = static_cast<double>(work.order);
  if (work.width == Work::Width::wide) {
    // Equal tiles, about eight for each core.
    const double count = 2 * std::ceil(std::max(std::sqrt(2.0 * cores), order / 1536));
    return std::max<Index>(round_up(std::lround(std::ceil(order / count)), 24), 96);
  }
  const double useful = (work.width == Work::Width::narrow ? 2.5 : 5.5) * std::sqrt(order) *
                        volume(widest) / volume(Tuning().widest_tile);
  return nearest_multiple(std::min(order / (5.5 * std::sqrt(cores) - 2.6), useful), 48, 96,
                          (widest + 24) / 48 * 48);
}

Index gpu_tile(const Work& work, int gpus) {
  const Index order = work.order;
  if (work.width == Work::Width::narrow) return order < 6000 ? 256 : order < 24000 ? 512 : 1024;
  return nearest_multiple(static_cast<double>(order) / (12 * std::sqrt(gpus)), 256, 512, 2048);
}

/// A byte takes a core about as long to read as four flops.
double bytes_as_flops(const Demand& demand) {
  return 4 * (demand.host_bytes + demand.device_bytes);
}

bool is_memory_bound(const Demand& demand) { return demand.work.flops < bytes_as_flops(demand); }

double rate_of(const Rates& rates, const Demand& demand) {
  return demand.single_precision ? rates.single_precision : rates.double_precision;
}

/// The GPUs that hold operands, then as many others as the work pays for.
std::vector<int> choose_gpus(const Demand& demand, const Machine& machine,
                             const Settings& settings) {
  if (machine.gpus.empty()) return {};
  const double flops = demand.work.flops / demand.ranks;
  double fastest = 0;
  for (const Gpu& gpu : machine.gpus) fastest = std::max(fastest, rate_of(gpu.rates, demand));

  const bool insisted = settings.gpus.has_value() || machine.cores == 0;
  const double worth = flops / fastest / seconds_worth_another_gpu;
  std::vector<int> chosen = demand.home_gpus;
  for (int position = 0; std::cmp_less(position, machine.gpus.size()); ++position) {
    // GPUs take equal shares, so a slow one would hold up the rest.
    const bool keeps_up = rate_of(machine.gpus[position].rates, demand) > 0.7 * fastest;
    const bool pays = chosen.empty() || static_cast<double>(chosen.size() + 1) <= worth;
    if ((insisted || (keeps_up && pays)) && std::ranges::count(chosen, position) == 0) {
      chosen.push_back(position);
    }
  }
  if (insisted || demand.follows_gpus || !demand.home_gpus.empty()) return chosen;

  const double gpu_seconds = gpu_call_seconds +
                             demand.host_bytes / demand.ranks / bus_bytes_per_second +
                             flops / (fastest * static_cast<double>(chosen.size()));
  const double cpu_seconds = flops / (machine.cores * rate_of(machine.core_rates, demand));
  return gpu_seconds < cpu_seconds ? chosen : std::vector<int>();
}

/// Fills in a plan that has GPUs. Returns false if their memory is too small to be of use.
bool plan_for_gpus(Plan& plan, const Demand& demand, const Machine& machine, bool tile_given) {
  const int count = static_cast<int>(plan.gpus.size());
  std::size_t memory = std::numeric_limits<std::size_t>::max();
  for (const int position : plan.gpus) memory = std::min(memory, machine.gpus[position].memory);

  plan.workers = count;
  plan.on_gpus = true;
  plan.gpu_rate = rate_of(machine.gpus[plan.gpus[0]].rates, demand);
  plan.in_place = count == 1 && demand.ranks == 1 && demand.device_bytes > 10 * demand.host_bytes;
  plan.cores_help = machine.cores * plan.core_rate > 0.1 * count * plan.gpu_rate;
  const double moving = demand.host_bytes + (count > 1 ? demand.device_bytes : 0);
  const bool fits = moving / demand.ranks / count < 0.75 * static_cast<double>(memory);
  plan.prefetch = fits && !plan.cores_help;
  plan.task_memory = memory / tasks_per_gpu_memory;

  // Tiles are whole block columns, unless three of those are too much for one task.
  const Index entries =
      plan.in_place ? unbounded : static_cast<Index>(plan.task_memory / demand.element_size / 4);
  const auto side = static_cast<Index>(std::sqrt(entries)) / least_gpu_tile * least_gpu_tile;
  if (side == 0) return tile_given;
  const Index width =
      demand.block > 0 ? demand.block : std::min(gpu_tile(demand.work, count * demand.ranks), side);
  plan.tile = {std::min(round_up(std::max<Index>(demand.rows, 1), width),
                        std::max<Index>(entries / width / width, 1) * width),
               width};
  return true;
}

void plan_for_cores(Plan& plan, const Demand& demand, const Machine& machine) {
  plan.workers = std::max(machine.cores, 1);
  plan.in_place = demand.ranks == 1 && demand.device_bytes == 0;
  Index width = demand.block > 0 ? demand.block
                                 : cpu_tile(demand.work, plan.workers * demand.ranks,
                                            machine.tuning.widest_tile);
  if (plan.in_place && is_memory_bound(demand)) {
    // Such a call is short, and each tile costs microseconds.
    const Index side = std::lround(std::sqrt(demand.host_bytes / volume(demand.element_size)));
    width = std::max(width,
                     round_up(std::max(demand.work.order, side) / (2 * Index{plan.workers}), 48));
  }
  if (plan.in_place && plan.workers > 1) {
    // The leaves run one after another, and must end well before the cores are through the updates.
    const double worthwhile =
        std::sqrt(plan.least_task_flops / volume(std::max<Index>(demand.rows, 1)));
    // QR's are made of products, and are the faster.
    const Index share =
        demand.work.width == Work::Width::narrow ? std::clamp(plan.workers, 2, 4) : 8;
    plan.leaf =
        std::max({demand.work.order / (share * plan.workers), std::lround(worthwhile), Index{16}});
  }
  // Tasks that cannot join tiles get their height from the tile.
  const Index stacked = plan.in_place ? 1
                        : plan.workers == 1
                            ? divide_up(std::max<Index>(demand.rows, 1), width)
                            : std::clamp<Index>(demand.rows / width / 4 / plan.workers, 1, 8);
  plan.tile = {stacked * width, width};
}

}  // namespace

TileShape Plan::tile_for(Index rows, Index cols) const {
  if (!in_place || fixed_grain || tile.cols == unbounded) return tile;
  // Thousands of tiles along a skinny matrix would cost more to track than to compute on.
  const auto stretched = [&](Index side, Index extent, Index other) {
    // Pivots and right-hand sides do best with the tiles of the matrix that they go with.
    const Index most =
        other <= 16 ? 256 : std::max({Index{32}, 4 * Index{workers}, 4 * other / side});
    return side * std::max<Index>(divide_up(divide_up(extent, side), most), 1);
  };
  return {stretched(tile.rows, rows, cols), stretched(tile.cols, cols, rows)};
}

TileShape Plan::grain(Index rows, Index cols, Index depth) const {
  if (fixed_grain) return {};
  if (!gpus.empty()) return {unbounded, cols / 3};
  if (tile.cols == unbounded) return tile;
  if (is_deep(depth) && volume(rows, cols) >= 6 * volume(workers, tile.rows, tile.cols) &&
      tile.cols >= 192 && std::min(rows, cols) >= 2 * tile.cols) {
    // Operands are packed half as often as for single tiles.
    return {2 * tile.rows, 2 * tile.cols};
  }
  // A thin product takes as long as one of 16 columns, to read its other operand.
  depth *= std::max<Index>(16 / std::max<Index>(std::min(rows, cols), 1), 1);
  // Square blocks are packed the least often.
  const double area =
      std::max(volume(rows, cols) / (4 * workers),
               least_task_flops / (2 * static_cast<double>(std::max<Index>(depth, 1))));
  const double side =
      std::max(std::sqrt(area), area / static_cast<double>(std::max<Index>(rows, 1)));
  const Index width = std::min(std::max(static_cast<Index>(side) / tile.cols, Index{1}) * tile.cols,
                               std::max<Index>(cols, 1));
  return {static_cast<Index>(area) / width + tile.rows / 2, width};
}

Index Plan::strip(Index cols, Index depth) const {
  if (fixed_grain) return 0;
  return std::max(cols / (3 * Index{workers}),
                  std::lround(least_task_flops / (2 * volume(std::max<Index>(depth, 1)))));
}

Index Plan::worthwhile_tasks(double flops) const {
  return fixed_grain ? unbounded : static_cast<Index>(flops / least_task_flops);
}

bool Plan::reconstructs(Index rows, Index cols) const {
  // The work on its triangles would outweigh that on a short panel, unless a GPU hides it.
  if (cols > leaf || (!on_gpus && rows < 5 * cols)) return false;
  return fixed_grain ||
         (on_gpus ? cols >= 32 && rows * cols >= 1 << 16 : cols >= 12 && rows * cols >= 1 << 13);
}

std::vector<Range> Plan::cut(Edge first, const std::vector<Edge>& others, Index most) const {
  std::vector<Range> ranges;
  for (Index begin = 0; begin < first.extent; begin = ranges.back().end) {
    Index end = first.end_of_tile(begin);
    if (in_place) {
      while (end < first.extent && first.end_of_tile(end) - begin <= most)
        end = first.end_of_tile(end);
    } else {
      for (const Edge& other : others) {
        if (begin < other.extent) end = std::min(end, other.end_of_tile(begin));
      }
    }
    ranges.push_back({begin, end});
  }
  return ranges;
}

std::vector<int> device_numbers(const Machine& machine) {
  std::vector<int> devices(machine.gpus.size());
  std::ranges::transform(machine.gpus, devices.begin(), &Gpu::device);
  return devices;
}

bool is_small(const Demand& demand, const Settings& settings) {
  const auto order = static_cast<double>(settings.direct_below.value_or(default_direct_below));
  return std::max(demand.work.flops, bytes_as_flops(demand)) < order * order * order / 3;
}

bool suits_one_stream(const Demand& demand, const Machine& machine, const Settings& settings) {
  if (settings.direct_below) return is_small(demand, settings);
  // A GPU does this many flops in the time that it reads a byte.
  constexpr double flops_per_byte = 16;
  const Work& work = demand.work;
  constexpr Index order = 3200;
  if (work.flops < std::max(volume(order, order, order) / 3, flops_per_byte * demand.device_bytes))
    return true;
  return work.vendor_routine && choose_gpus(demand, machine, settings).size() == 1;
}

bool suits_a_team(const Demand& demand, const Settings& settings, Machine (*machine)()) {
  const Work& work = demand.work;
  if (work.uncut == Work::Uncut::never || settings.direct_below || settings.tile) return false;
  if (work.flops < 2 * volume(Tuning().task_flops) && is_small(demand, settings)) return false;
  // Asked last, since finding the GPUs takes time.
  const Machine found = machine();
  if (found.cores < 2 || !choose_gpus(demand, found, settings).empty()) return false;
  // What is done on a panel's triangles falls to one core.
  if (work.uncut == Work::Uncut::always) return demand.rows >= 16 * work.order * found.cores;
  return work.flops <= 3e8 && demand.host_bytes <= 256 << 20;
}

Plan make_plan(const Demand& demand, const Machine& machine, const Settings& settings) {
  Plan plan;
  plan.ranks = demand.ranks;
  plan.least_task_flops = volume(machine.tuning.task_flops);
  plan.core_rate = rate_of(machine.core_rates, demand);
  plan.gpus = choose_gpus(demand, machine, settings);
  if (plan.gpus.empty() || !plan_for_gpus(plan, demand, machine, settings.tile.has_value())) {
    // Operands on a GPU still need it to fetch them, but with no memory it gets no task.
    plan.gpus = demand.home_gpus;
    plan.task_memory = 0;
    plan.prefetch = plan.on_gpus = false;
    plan_for_cores(plan, demand, machine);
  }
  if (settings.tile) {
    plan.tile = *settings.tile;
    plan.fixed_grain = true;
    if (plan.leaf != unbounded) plan.leaf = std::min(plan.leaf, divide_up(plan.tile.cols, 2));
  }
  return plan;
}

Plan direct_plan(const Work& work, Route route) {
  const bool narrow = work.width == Work::Width::narrow;
  Plan plan;
  plan.on_gpus = route == Route::one_stream;
  plan.in_steps = route != Route::one_core;
  plan.step = plan.on_gpus    ? (narrow ? 256 : 1024)
              : plan.in_steps ? std::clamp<Index>(round_up(work.order / 2, 48), 144, 288)
                              : 48;
  plan.tile = {unbounded, unbounded};
  plan.in_place = true;
  return plan;
}

Index default_block(Index order, int ranks, const Machine& machine, const Settings& settings) {
  if (settings.tile) return settings.tile->cols;
  Demand demand;
  demand.work = {"", volume(order, order, order) / 3, order};
  demand.element_size = sizeof(double);
  demand.rows = order;
  demand.host_bytes = volume(order, order, sizeof(double));
  demand.ranks = ranks;
  return make_plan(demand, machine, settings).tile.cols;
}

}  // namespace tesela::runtime
