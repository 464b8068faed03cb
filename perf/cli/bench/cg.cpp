#include "perf/cli/bench/cg.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interfaces/io/memory.hpp"
#include "perf/bench/cg.hpp"
#include "perf/cli/json.hpp"
#include "perf/cli/output/columns.hpp"
#include "perf/cli/sparse_words.hpp"

namespace tesela::cli {
namespace {

using bench::CgRun;
using bench::CgTimes;
using bench::SparseSystem;

/// A smaller problem is served in part by the caches.
constexpr double least_bytes_from_memory = 256 << 20;

struct Point {
  Index side = 0;
  bench::Type type = bench::Type::d;
  std::string library;
  CgReport report;
  CgTimes seconds;      ///< the medians
  double residual = 0;  ///< as the benchmark finds it
  bool right = false;
  std::optional<double> share_of_triad = std::nullopt;
  std::optional<double> speedup = std::nullopt;  ///< of an iteration, over that of cuSPARSE

  [[nodiscard]] double bytes_per_second() const {
    return report.layout.bytes_per_iteration / seconds.iteration;
  }
};

CgTimes medians(std::vector<CgTimes> rounds) {
  CgTimes middle;
  for (double CgTimes::*const part : {&CgTimes::setup, &CgTimes::solve, &CgTimes::iteration}) {
    std::ranges::sort(rounds, {}, part);
    middle.*part = rounds[(rounds.size() - 1) / 2].*part;
  }
  return middle;
}

class Bench {
public:
  Bench(const CgBenchOptions& options, const Ranks& ranks)
      : options_(options), ranks_(ranks), grid_(ranks.grid()) {}

  template <class T>
  void measure(Index side, bench::Type type) {
    const bench::Diffusion problem{side, options_.contrast};
    const auto first_row = [&](int rank) { return problem.order() * rank / grid_.size(); };
    SparseSystem<T> system;
    ranks_.together([&] {
      // The system, the solver's copy with its preconditioner, and the whole of x for the check.
      const auto rows = static_cast<double>(problem.order());
      io::require_memory(rows * (400.0 / grid_.size() + 16), fmt::format("a cube of side {}", side),
                         ranks_.count_on_host());
      system = problem.rows<T>(first_row(grid_.rank()), first_row(grid_.rank() + 1));
    });
    const std::size_t first = points_.size();
    for (const Devices devices : options_.devices) {
      for (const Preconditioner preconditioner : options_.preconditioners) {
        time<T>({side, type, "tesela", {}, {}}, system, [&](const CgOptions& goal) {
          return bench::run_tesela(system, grid_, {preconditioner, devices}, goal);
        });
        compare_with_bandwidth(points_.back());
      }
    }
    if constexpr (std::is_same_v<T, double> && TESELA_CUDA != 0)
      compare_with_cusparse(system, first);
  }

  [[nodiscard]] bool all_right() const { return std::ranges::all_of(points_, &Point::right); }

  [[nodiscard]] std::string text() const {
    std::vector<std::vector<std::string>> rows{
        {"library and device", "side", "type", "preconditioner", "iterations", "set-up", "solve",
         "an iteration", "GB/s", "of triad", "x cuSPARSE", "residual"}};
    for (const Point& point : points_) {
      const CgLayout& layout = point.report.layout;
      rows.push_back(
          {fmt::format("{}, {}", point.library, fmt::join(layout.devices, " and ")),
           std::to_string(point.side), name_of(type_names, point.type),
           name_of(preconditioner_names, layout.preconditioner),
           std::to_string(point.report.iterations), duration(point.seconds.setup),
           duration(point.seconds.solve), duration(point.seconds.iteration),
           layout.bytes_per_iteration > 0 ? fmt::format("{:.1f}", point.bytes_per_second() / 1e9)
                                          : "-",
           point.share_of_triad ? fmt::format("{:.0f}%", 100 * *point.share_of_triad) : "-",
           point.speedup ? ratio_text(*point.speedup) : "-",
           fmt::format("{:.1e}{}", point.residual, point.right ? "" : " WRONG")});
    }
    std::string text = columns(rows);
    if (bandwidth_) {
      text += fmt::format(
          "Memory bandwidth: {:.1f} GB/s in a triad, {:.1f} GB/s in an update in place\n",
          bandwidth_->triad / 1e9, bandwidth_->update / 1e9);
    }
    if (grid_.size() > 1)
      text += fmt::format("On {} ranks. The devices and GB/s are those of rank 0.\n", grid_.size());
    return text;
  }

  [[nodiscard]] std::string json() const {
    const auto optional = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
    Json points = Json::array();
    for (const Point& point : points_) {
      const CgLayout& layout = point.report.layout;
      points.push_back({{"library", point.library},
                        {"devices", layout.devices},
                        {"side", point.side},
                        {"type", name_of(type_names, point.type)},
                        {"preconditioner", name_of(preconditioner_names, layout.preconditioner)},
                        {"status", name_of(status_names, point.report.status)},
                        {"iterations", point.report.iterations},
                        {"setup_seconds", point.seconds.setup},
                        {"solve_seconds", point.seconds.solve},
                        {"iteration_seconds", point.seconds.iteration},
                        {"bytes_per_iteration",
                         point.library == "tesela" ? Json(layout.bytes_per_iteration) : Json()},
                        {"share_of_triad", optional(point.share_of_triad)},
                        {"speedup_over_cusparse", optional(point.speedup)},
                        {"residual", point.residual},
                        {"right", point.right}});
    }
    return dump(
        json_report("tesela-bench-cg",
                    {{"version", 1},
                     {"contrast", options_.contrast},
                     {"ranks", grid_.size()},
                     {"rounds", options_.rounds},
                     {"triad_bytes_per_second", bandwidth_ ? Json(bandwidth_->triad) : Json()},
                     {"update_bytes_per_second", bandwidth_ ? Json(bandwidth_->update) : Json()},
                     {"points", points}}));
  }

private:
  template <class T>
  void time(Point point, const SparseSystem<T>& system,
            const std::function<std::optional<CgRun<T>>(const CgOptions&)>& contender) {
    // The warm-up starts the workers and loads the kernels.
    if (!contender({.iteration_limit = 1})) return;
    std::vector<CgTimes> rounds;
    CgRun<T> run;
    for (int round = 0; round < options_.rounds; ++round) {
      run = contender(options_.goal).value_or(CgRun<T>());
      rounds.push_back(run.seconds);
    }
    const std::vector<double> x = ranks_.join({run.x.begin(), run.x.end()});
    const std::array own = system.squares(x.data());
    const std::vector<double> squares = ranks_.join({own.begin(), own.end()});
    std::array<double, 2> sums{};
    for (std::size_t k = 0; k < squares.size(); ++k) sums[k % 2] += squares[k];
    point.residual = std::sqrt(sums[0] / sums[1]);
    point.report = run.report;
    point.seconds = medians(rounds);
    const bool cut_short = options_.goal.iteration_limit == run.report.iterations;
    point.right = (run.report.converged() || cut_short) &&
                  point.residual <= 1.1 * run.report.residual + 1e-14;
    if (ranks_.is_root()) {
      print_text(fmt::format("{}, side {}: {} iterations of {}\n", point.library, point.side,
                             run.report.iterations, duration(point.seconds.iteration)),
                 stderr);
      if (!point.right) print_text(fmt::format("  wrong result: {}\n", run.report.message), stderr);
    }
    points_.push_back(std::move(point));
  }

  void compare_with_bandwidth(Point& point) {
    const CgLayout& layout = point.report.layout;
    if (grid_.size() > 1 || layout.kind != Devices::cpu ||
        layout.bytes_per_iteration < least_bytes_from_memory)
      return;
    if (!bandwidth_) bandwidth_ = bench::memory_bandwidth(std::max(machine().cores, 1));
    point.share_of_triad = point.bytes_per_second() / bandwidth_->triad;
  }

  /// If any of the points from `first` on ran on a GPU.
  void compare_with_cusparse(const auto& system, std::size_t first) {
    const std::size_t end = points_.size();
    const auto on_gpu = [](const Point& point) { return point.report.layout.kind != Devices::cpu; };
    if (options_.without_nvidia || grid_.size() > 1 ||
        std::none_of(points_.begin() + static_cast<Index>(first), points_.end(), on_gpu) ||
        machine().gpus.empty())
      return;
    const Gpu gpu = machine().gpus[0];
    time<double>({points_[first].side, bench::Type::d, "cuSPARSE", {}, {}}, system,
                 [&](const CgOptions& goal) {
                   return bench::run_cusparse(system, gpu.device, goal.tolerance.value_or(1e-8),
                                              goal.iteration_limit.value_or(100'000));
                 });
    if (points_.size() == end) {
      print_text("cuSPARSE is missing, or the matrix is too large for it\n", stderr);
      return;
    }
    points_[end].report.layout = {
        Preconditioner::jacobi, Devices::cuda, {fmt::format("GPU {}", gpu.device)}};
    for (std::size_t k = first; k < end; ++k) {
      if (on_gpu(points_[k]) && points_[k].report.layout.preconditioner == Preconditioner::jacobi)
        points_[k].speedup = points_[end].seconds.iteration / points_[k].seconds.iteration;
    }
  }

  const CgBenchOptions& options_;
  const Ranks& ranks_;
  Grid grid_;
  std::vector<Point> points_;
  std::optional<bench::Bandwidth> bandwidth_;
};

}  // namespace

bool run_cg_bench(const CgBenchOptions& options, const Ranks& ranks, bool json) {
  Bench bench(options, ranks);
  for (const Index side : options.sides) {
    for (const bench::Type type : options.types)
      type == bench::Type::s ? bench.measure<float>(side, type) : bench.measure<double>(side, type);
  }
  if (ranks.is_root()) {
    print_text(bench.text(), json ? stderr : stdout);
    if (json) print_text(bench.json(), stdout);
  }
  return bench.all_right();
}

}  // namespace tesela::cli
