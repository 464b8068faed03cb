#include <fmt/format.h>

#include "perf/cli/json.hpp"
#include "perf/cli/solve/solve.hpp"
#include "perf/cli/sparse_words.hpp"

namespace tesela::cli {
namespace {

/// The one that ended the run, or else the worst.
CgReport telling_column(const CgSolveReport& cg) {
  if (cg.columns.empty()) return {CgStatus::converged, "", 0, 0, {}, {}};
  return cg.converged() ? std::ranges::max(cg.columns, {}, &CgReport::residual) : cg.columns.back();
}

Index all_iterations(const CgSolveReport& cg) {
  Index count = 0;
  for (const CgReport& column : cg.columns) count += column.iterations;
  return count;
}

}  // namespace

std::string cg_text(const SolveReport& report, const CgSolveReport& cg) {
  const CgReport column = telling_column(cg);
  const int ranks = report.grid_rows * report.grid_cols;
  std::string text = labelled(
      "system", fmt::format("{0} x {0} real with {1} nonzeros, {2} right-hand side{3}", report.rows,
                            cg.entries, report.nrhs, report.nrhs == 1 ? "" : "s"));
  text += labelled("method", "cg");
  text += labelled("preconditioner", name_of(preconditioner_names, column.layout.preconditioner));
  if (ranks > 1) text += labelled("ranks", std::to_string(ranks));
  for (const std::string& device : column.layout.devices)
    text += labelled(ranks > 1 ? "rank 0 device" : "device", device);
  text += labelled("time", fmt::format("{}, of which {} to check and prepare the matrix",
                                       duration(cg.setup_seconds + cg.solve_seconds),
                                       duration(cg.setup_seconds)));
  text += labelled("iterations", std::to_string(all_iterations(cg)));
  if (column.history.size() > 4) {
    std::vector<std::string> marks;
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
      const std::size_t k = (column.history.size() - 1) * quarter / 4;
      marks.push_back(fmt::format("{:.1e} at {}", column.history[k], k));
    }
    text += labelled("history", fmt::format("{}", fmt::join(marks, ", ")));
  }
  return text + labelled("residual", fmt::format("{:.2e} (|b - A x| / |b|)", column.residual));
}

std::string cg_json(const SolveReport& report, const CgSolveReport& cg) {
  const CgReport column = telling_column(cg);
  Json devices = Json::array();
  for (const std::string& name : column.layout.devices) devices.push_back({{"name", name}});
  Json histories = Json::array();
  for (const CgReport& one : cg.columns) histories.push_back(one.history);
  return dump(
      json_report("tesela-solve",
                  {{"method", "cg"},
                   {"rows", report.rows},
                   {"cols", report.cols},
                   {"nrhs", report.nrhs},
                   {"field", "real"},
                   {"nonzeros", cg.entries},
                   {"ranks", report.grid_rows * report.grid_cols},
                   {"devices", devices},
                   {"preconditioner", name_of(preconditioner_names, column.layout.preconditioner)},
                   {"status", name_of(status_names, column.status)},
                   {"message", column.message},
                   {"seconds", cg.setup_seconds + cg.solve_seconds},
                   {"setup_seconds", cg.setup_seconds},
                   {"iterations", all_iterations(cg)},
                   {"residual", column.residual},
                   {"history", histories}}));
}

}  // namespace tesela::cli
