#include <fmt/core.h>

#include <tesela/graph.hpp>

#include <algorithm>
#include <cmath>

#include "interfaces/io/memory.hpp"
#include "perf/bench/routine.hpp"
#include "perf/cli/json.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/simulate/commands.hpp"
#include "perf/cli/simulate/record.hpp"
#include "perf/profile/files.hpp"
#include "perf/simulator/machines/cluster.hpp"

namespace tesela::cli {
namespace {

constexpr int most_ranks = 65536;
constexpr double most_products = 2e7;
constexpr double bytes_per_product = 700;

/// Only pivots and tau, which each rank holds, get memory.
bench::Arrays describe_operands(const bench::Problem& problem, const bench::Routine& routine) {
  const Grid grid = problem.grid ? Grid(problem.grid->rows, problem.grid->cols) : Grid();
  TileShape block = problem.settings.tile.value_or(TileShape());
  if (problem.block > 0) block = {problem.block, problem.block};
  bench::Arrays arrays;
  for (const bench::Operand& operand : routine.operands) {
    if (operand.content == bench::Content::pivots || operand.content == bench::Content::tau) {
      io::require_memory(16 * static_cast<double>(operand.rows), "this graph");
      const bool is_tau = operand.content == bench::Content::tau;
      const bench::Array& vector = arrays.emplace_back(is_tau ? problem.type : bench::Type::index,
                                                       operand.rows, 1, bench::Memory::host);
      if (!is_tau) std::fill_n(static_cast<Index*>(vector.data.get()), operand.rows, operand.rows);
      continue;
    }
    bench::Array& array = arrays.emplace_back(problem.type, 0, 0, bench::Memory::host);
    array.data.reset();
    array.distribution =
        Layout::unallocated(grid, operand.rows, operand.cols, block, 1).distribution;
    block = {array.distribution->rows.block, array.distribution->cols.block};
  }
  return arrays;
}

/// Runs `use` on the routine and its operands while a graph is recorded.
Graph with_operands(const bench::Problem& problem, const Machine& machine, const auto& use) {
  const bench::Routine routine = bench::declare_routine(problem);
  require_recordable(problem);
  if (ranks_of(problem) > most_ranks)
    throw Error(fmt::format("a graph may have at most {} ranks", most_ranks));
  configure(problem.settings);
  return record(machine, [&] { use(routine, describe_operands(problem, routine)); });
}

Machine planned_machine(const GraphOptions& options) {
  const Settings& wanted = options.problem.settings;
  if (!options.machine.empty()) {
    return simulator::machine_of_rank(profile::read_cluster(profile::find_file(options.machine)),
                                      ranks_of(options.problem), {wanted.threads, wanted.gpus});
  }
  Machine here = machine();
  here.cores = wanted.threads.value_or(here.cores);
  if (std::cmp_greater(wanted.gpus.value_or(0), here.gpus.size())) {
    throw Error(fmt::format("this machine has {} GPUs: name another, as in --machine h100-node",
                            here.gpus.size()));
  }
  if (wanted.gpus) here.gpus.resize(*wanted.gpus);
  return here;
}

}  // namespace

void require_recordable(const bench::Problem& problem) {
  if (can_be_recorded(problem)) return;
  throw UsageError(problem.routine.text() +
                   " decides on values, and cannot be recorded: try posv, gesv or gels");
}

double graph_size(const bench::Problem& problem, const Machine& machine) {
  double size = 0;
  with_operands(problem, machine, [&](const bench::Routine& routine, const bench::Arrays& arrays) {
    const Distribution& first = *arrays[0].distribution;
    const TileShape tile =
        problem.settings.tile.value_or(TileShape{first.rows.block, first.cols.block});
    const auto cols = static_cast<double>(tile.cols);
    // Left to itself, a GPU takes a whole block column, unless ranks share it.
    const bool tall = !problem.settings.tile && !machine.gpus.empty() && first.rows.ranks == 1;
    const auto rows = static_cast<double>(tall ? first.rows.extent : tile.rows);
    size = routine.flops / (2 * rows * cols * cols);
    for (const bench::Operand& operand : routine.operands) {
      size += std::ceil(static_cast<double>(operand.rows) / rows) *
              std::ceil(static_cast<double>(operand.cols) / cols);
    }
  });
  return size;
}

simulator::TaskGraph record_call(const bench::Problem& problem, const Machine& machine) {
  const double size = graph_size(problem, machine);
  if (size > most_products) {
    throw Error(
        fmt::format("the graph would hold about {:.2g} tile products, and the limit is {:g}: "
                    "give a larger --tile",
                    size, most_products));
  }
  io::require_memory(size * bytes_per_product, "this graph");
  return simulator::from_recording(with_operands(
      problem, machine,
      [](const bench::Routine& routine, const bench::Arrays& arrays) { routine.tesela(arrays); }));
}

void run_graph(const GraphOptions& options, bool json) {
  std::FILE* const stream = check_outputs({options.machine}, {options.output}, json);
  bench::Problem problem = options.problem;
  const Machine planned = planned_machine(options);
  if (!problem.settings.tile) problem.settings.tile = settings().tile;
  if (!problem.settings.gpus && options.machine.empty()) problem.settings.gpus = settings().gpus;
  const simulator::TaskGraph graph = record_call(problem, planned);
  if (!options.output.empty()) simulator::write_graph(graph, options.output);

  std::map<std::string, Index> kernels;
  double flops = 0;
  for (const simulator::Task& task : graph.tasks) {
    ++kernels[graph.kinds[task.kind].kernel];
    flops += graph.kinds[task.kind].flops.value_or(0);
  }
  const std::size_t edges = graph.parents.offset(simulator::count(graph.tasks));
  const Json report{{"tasks", graph.tasks.size()},
                    {"edges", edges},
                    {"flops", flops},
                    {"ranks", graph.ranks()},
                    {"kernels", kernels}};
  std::string text =
      fmt::format("{} tasks, {} edges, {:.4g} flops\n", graph.tasks.size(), edges, flops);
  for (const auto& [kernel, tasks] : kernels) text += fmt::format("{:>10} {}\n", tasks, kernel);
  print_text(json ? dump(json_report("tesela-graph-summary", report)) : text, stream);
}

}  // namespace tesela::cli
