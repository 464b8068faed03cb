#include "perf/cli/solve/cg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "interfaces/io/output_file.hpp"
#include "perf/cli/report.hpp"
#include "perf/profile/timing.hpp"

namespace tesela::cli {
namespace {

/// This rank's share of a file's matrix.
struct OwnRows {
  OwnRows(const io::Entries<double>& a, const Grid& grid) : starts(a.header.rows + 1) {
    a.for_each([&](Index i, Index /*j*/, double value) { starts[i + 1] += value != 0 ? 1 : 0; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    all_entries = starts.back();
    const auto first_of = [&](int rank) {
      if (rank == grid.size()) return a.header.rows;
      return std::ranges::lower_bound(starts, all_entries * rank / grid.size()) - starts.begin();
    };
    first = first_of(grid.rank());
    count = first_of(grid.rank() + 1) - first;
    starts = {starts.begin() + first, starts.begin() + first + count + 1};
    for (const Index offset = starts[0]; Index & start : starts) start -= offset;

    columns.resize(starts.back());
    values.resize(starts.back());
    std::vector<Index> next = starts;
    a.for_each([&](Index i, Index j, double value) {
      if (value == 0 || i < first || i >= first + count) return;
      columns[next[i - first]] = static_cast<std::int32_t>(j);
      values[next[i - first]++] = value;
    });
  }

  /// These rows of B, by column.
  [[nodiscard]] std::vector<double> of(const std::optional<io::Entries<double>>& b) const {
    std::vector<double> own(count * (b ? b->header.cols : 1));
    if (b) {
      b->for_each([&](Index i, Index j, double value) {
        if (i >= first && i < first + count) own[i - first + j * count] = value;
      });
      return own;
    }
    for (Index i = 0; i < count; ++i)
      own[i] = std::accumulate(values.begin() + starts[i], values.begin() + starts[i + 1], 0.0);
    return own;
  }

  Index first = 0;
  Index count = 0;
  Index all_entries = 0;
  std::vector<Index> starts;
  std::vector<std::int32_t> columns;
  std::vector<double> values;
};

void write_history(const std::string& path, const std::vector<CgReport>& columns) {
  io::OutputFile file(path);
  file.write("right_hand_side,iteration,relative_residual\n");
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (std::size_t k = 0; k < columns[j].history.size(); ++k)
      file.write(fmt::format("{},{},{}\n", j + 1, k, columns[j].history[k]));
  }
  file.commit();
}

}  // namespace

double memory_for_cg(const io::Header& a, Index nrhs, int ranks) {
  const auto rows = static_cast<double>(a.rows);
  const double entries =
      static_cast<double>(a.count) * (a.symmetry == io::Symmetry::general ? 1 : 2);
  const double vectors = 8 * rows * static_cast<double>(nrhs);
  // The rows as given, as sliced, and as the preconditioner has them.
  return (48 * entries + 110 * rows + vectors) / ranks + 16 * rows + vectors;
}

CgSolveReport solve_by_cg(const io::Entries<double>& a, const std::optional<io::Entries<double>>& b,
                          std::vector<double>& x, const CgSolveOptions& options, const Ranks& ranks,
                          const Grid& grid) {
  const Index n = a.header.rows;
  const Index nrhs = b ? b->header.cols : 1;
  std::optional<OwnRows> made;
  std::vector<double> own_b;
  ranks.together([&] {
    own_b = made.emplace(a, grid).of(b);
    x.resize(n * nrhs);
  });
  OwnRows own = std::move(made).value();  // NOLINT(bugprone-unchecked-optional-access)

  profile::Stopwatch watch;
  const ConjugateGradients<double> solver(
      {own.count, own.starts.data(), own.columns.data(), own.values.data(), grid}, options.setup);
  CgSolveReport report{own.all_entries, watch.seconds(), 0, {}};
  own.columns = std::vector<std::int32_t>();
  own.values = std::vector<double>();

  watch = {};
  CgOptions goal = options.goal;
  goal.start_from_x = !options.guess.empty();
  double next_line = 1;
  goal.progress = [&](Index iterations, double residual) {
    if (!ranks.is_root() || watch.seconds() < next_line) return;
    next_line = watch.seconds() + 1;
    const std::string which =
        nrhs == 1 ? "" : fmt::format("right-hand side {}, ", report.columns.size() + 1);
    print_text(fmt::format("{}iteration {}: residual {:.2e}\n", which, iterations, residual),
               stderr);
  };
  for (Index j = 0; j < nrhs && report.converged(); ++j) {
    const std::span own_x = std::span(x).subspan(j * n + own.first, own.count);
    report.columns.push_back(
        solver.solve(std::span(own_b).subspan(j * own.count, own.count), own_x, goal));
    std::ranges::copy(ranks.join({own_x.begin(), own_x.end()}), x.begin() + j * n);
  }
  report.solve_seconds = watch.seconds();
  ranks.together([&] {
    if (ranks.is_root() && !options.history.empty()) write_history(options.history, report.columns);
  });
  return report;
}

}  // namespace tesela::cli
