#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "perf/bench/routine.hpp"
#include "perf/cli/simulate/candidates.hpp"
#include "perf/cli/simulate/record.hpp"
#include "perf/simulator/machines/cluster.hpp"
#include "runtime/policy.hpp"

namespace tesela::cli {
namespace {

/// A larger graph takes more than a second to try.
constexpr double most_products = 2e5;
/// Copies and messages multiply the tasks.
constexpr double most_products_on_a_grid = 2e4;
/// A setting has to gain this much over Tesela's own choice, or it is within the model's error.
constexpr double least_gain = 0.04;
constexpr double clearly_worse = 1.5;

struct Trial {
  bench::Problem problem;
  std::string scheduler = runtime::policies[0].name;
  double seconds = simulator::never;
  std::optional<double> joules = std::nullopt;
};

double cost(const Trial& trial, bool by_energy) {
  return by_energy ? trial.joules.value_or(simulator::never) : trial.seconds;
}

double most_for_search(const bench::Problem& problem) {
  return problem.grid ? most_products_on_a_grid : most_products;
}

bench::Problem with_tile(bench::Problem problem, Index side) {
  // Ranks fix the width by their blocks, and the plan still chooses the height.
  if (problem.grid) problem.block = side;
  if (!problem.grid) problem.settings.tile = {side, side};
  return problem;
}

/// Finds a machine's best settings, one after another: the grid, the tile, then the scheduler.
class Search {
public:
  Search(const profile::Cluster& cluster, const ChooseOptions& options)
      : cluster_(cluster),
        share_{options.problem.settings.threads, options.problem.settings.gpus},
        by_energy_(options.by_energy),
        best_{options.problem} {}

  Trial run() {
    choose_grid();
    const Trial usual = best_;
    const bool has_gpus = !machine_for(usual.problem).gpus.empty();
    const bool is_teselas_own = !usual.problem.settings.tile && usual.problem.block == 0;
    const Index widest = std::min<Index>(usual.problem.n, has_gpus ? 4096 : 1152);
    for (Index side = narrowest(has_gpus); side <= widest; side = wider(side, has_gpus)) {
      const bench::Problem tiled = with_tile(usual.problem, side);
      if (is_small_enough(tiled, most_for_search(tiled)))
        offer(try_out({tiled}), is_teselas_own && best_.seconds == usual.seconds ? least_gain : 0);
    }
    if (!is_teselas_own && usual.problem.grid) {
      // Blocks that served to compare grids may be far too wide, so one larger graph is worth its
      // time.
      offer(try_out({coarse_enough(with_tile(usual.problem, 0), most_products)}), 0);
    }

    const bench::Problem tuned = best_.problem;
    for (const runtime::Policy& policy : runtime::policies) {
      if (policy.is_starpus && !has_gpus) offer(try_out({tuned, policy.name}), least_gain);
    }
    return best_;
  }

private:
  static Index narrowest(bool has_gpus) { return has_gpus ? 256 : 96; }

  static Index wider(Index side, bool has_gpus) {
    const Index step = has_gpus ? 256 : 48;
    return side + std::max(side / 3 / step, Index{1}) * step;
  }

  [[nodiscard]] Machine machine_for(const bench::Problem& problem) const {
    return simulator::machine_of_rank(cluster_, ranks_of(problem), share_);
  }

  [[nodiscard]] bool is_small_enough(const bench::Problem& problem, double most) const {
    return graph_size(problem, machine_for(problem)) <= most;
  }

  /// With Tesela's own tile, or else with the narrowest whose graph is small enough.
  [[nodiscard]] bench::Problem coarse_enough(const bench::Problem& given, double most) const {
    const bool has_gpus = !machine_for(given).gpus.empty();
    bench::Problem problem = given;
    for (Index side = narrowest(has_gpus); !is_small_enough(problem, most);
         side = wider(side, has_gpus)) {
      if (side > given.n) throw Error("the graph is too large to try");
      problem = with_tile(given, side);
    }
    return problem;
  }

  /// How many nodes' memory the matrices fill.
  [[nodiscard]] double nodes_needed() const {
    double needed = 0;
    for (const bench::Operand& operand : bench::declare_routine(best_.problem).operands) {
      needed += static_cast<double>(operand.rows) * static_cast<double>(operand.cols) *
                static_cast<double>(bench::scalar_size(best_.problem.type));
    }
    double memory = simulator::unlimited;
    for (const auto& [profile, nodes] : cluster_.nodes) {
      memory = std::min(memory, simulator::describe_host(profile).memory_bytes);
    }
    return needed / memory;
  }

  /// The two squarest, and one row, in which a panel needs no messages.
  static std::vector<bench::GridShape> shapes_of(int ranks) {
    std::vector<bench::GridShape> shapes;
    for (auto rows = static_cast<int>(std::sqrt(ranks)); rows > 0; --rows) {
      if (ranks % rows == 0 && (shapes.size() < 2 || rows == 1))
        shapes.push_back({rows, ranks / rows});
    }
    return shapes;
  }

  /// A rank on each of all nodes, of a half, a quarter and so on, until that is clearly worse.
  void choose_grid() {
    std::vector<Trial> trials;
    double least = simulator::never;
    for (auto ranks = static_cast<int>(simulator::node_count(cluster_));
         ranks > 0 && ranks >= nodes_needed(); ranks /= 2) {
      double least_here = simulator::never;
      for (const bench::GridShape shape : shapes_of(ranks)) {
        bench::Problem problem = best_.problem;
        if (ranks > 1) problem.grid = shape;
        trials.push_back(try_out({coarse_enough(problem, most_for_search(problem))}));
        least_here = std::min(least_here, cost(trials.back(), by_energy_));
      }
      if (least_here > clearly_worse * least) break;
      least = std::min(least, least_here);
    }
    if (trials.empty()) throw Error("the matrices do not fit in its memory");
    // Fewer nodes come first, so that more have to earn their place.
    std::ranges::reverse(trials);
    for (const Trial& trial : trials) offer(trial, least_gain);
  }

  void offer(const Trial& trial, double gain) {
    if (cost(trial, by_energy_) < (1 - gain) * cost(best_, by_energy_)) best_ = trial;
  }

  [[nodiscard]] Trial try_out(Trial trial) const {
    const Machine machine = machine_for(trial.problem);
    simulator::TaskGraph graph = record_call(trial.problem, machine);
    simulator::Platform platform = simulator::make_platform(cluster_, graph, share_);
    platform.nodes.resize(graph.ranks());
    const simulator::Problem problem(std::move(graph), std::move(platform));
    const simulator::Schedule schedule =
        simulate(problem, *simulator::make_scheduler(trial.scheduler));
    trial.seconds = schedule.makespan;
    trial.joules = summarize(problem, schedule).joules;
    if (by_energy_ && !trial.joules) throw Error("its profile has no power figures");
    return trial;
  }

  const profile::Cluster& cluster_;
  simulator::Share share_;
  bool by_energy_;
  Trial best_;
};

Json to_json(const Trial& best) {
  const auto& [problem, scheduler, seconds, joules] = best;
  const bench::GridShape grid = problem.grid.value_or(bench::GridShape());
  const Index tile = problem.settings.tile ? problem.settings.tile->cols : problem.block;
  return {{"seconds", seconds},
          {"energy", joules ? Json(*joules) : Json()},
          {"tile", tile > 0 ? Json(tile) : Json("auto")},
          {"grid", fmt::format("{}x{}", grid.rows, grid.cols)},
          {"scheduler", scheduler}};
}

/// How to run the routine as a row of the ranking has it.
std::string advice(const Json& row) {
  const std::string grid = row["grid"];
  const std::string scheduler = row["scheduler"];
  std::vector<std::string> steps;
  if (grid != "1x1") steps.push_back(fmt::format("a rank on each node of the grid {}", grid));
  if (row["tile"].is_number())
    steps.push_back((grid == "1x1" ? "TESELA_TILE=" : "blocks of ") + row["tile"].dump());
  if (scheduler != runtime::policies[0].name) steps.push_back("TESELA_SCHEDULER=" + scheduler);
  if (steps.empty()) steps.emplace_back("the default settings");
  return fmt::format("On {}, use {}.\n", row["machine"].get<std::string>(),
                     fmt::join(steps, " and "));
}

}  // namespace

std::string choose_for_routine(const ChooseOptions& options, bool json) {
  require_recordable(options.problem);
  const Candidates candidates(options);
  const Json ranking = candidates.rank(
      [&](const profile::Cluster& cluster) { return to_json(Search(cluster, options).run()); });
  if (json) return candidates.json(ranking);
  return "Simulated, best first:\n" +
         ranking_text(ranking, {"tile", "grid", "scheduler"},
                      [](const Json& row) {
                        return std::vector<std::string>{
                            row["tile"].is_string() ? "auto" : row["tile"].dump(), row["grid"],
                            row["scheduler"]};
                      }) +
         advice(ranking[0]);
}

}  // namespace tesela::cli
