#include <fmt/core.h>

#include "perf/cli/json.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/solve/solve.hpp"

namespace tesela::cli {
namespace {

std::string timing_text(const Timing& timing) {
  return fmt::format("{} ({:.1f} GFLOP/s)", duration(timing.seconds),
                     gflops(timing.flops, timing.seconds));
}

Json timing_json(const Timing& timing) {
  return {{"seconds", timing.seconds}, {"gflops", gflops(timing.flops, timing.seconds)}};
}

}  // namespace

std::string dense_text(const SolveReport& report) {
  std::string text =
      labelled("system", fmt::format("{} x {} {}, {} right-hand side{}", report.rows, report.cols,
                                     report.complex ? "complex" : "real", report.nrhs,
                                     report.nrhs == 1 ? "" : "s"));
  text += labelled("method", name_of(method_names, report.solution.method));
  if (report.solution.mixed_precision) {
    text += labelled("factors", fmt::format("in single precision, with {} steps of refinement",
                                            report.solution.refinements));
  }
  const int ranks = report.grid_rows * report.grid_cols;
  if (ranks > 1) {
    text += labelled(
        "ranks", fmt::format("{} in a {} x {} grid", ranks, report.grid_rows, report.grid_cols));
  }
  for (const DeviceUse& device : report.devices) {
    text += labelled(
        ranks > 1 ? "rank 0 device" : "device",
        device.tasks > 0 ? fmt::format("{} ({} tasks)", device.name, device.tasks) : device.name);
  }
  text += labelled("time",
                   timing_text(report.whole) + " with scaling, condition estimate and refinement");
  if (report.factorization) {
    text +=
        labelled("factorization", timing_text(*report.factorization) + " alone, in a second run");
  }
  text += labelled("backward error", fmt::format("{:.2e}", report.solution.backward_error));
  text += labelled("condition",
                   fmt::format("{:.2e} (estimated, after scaling)", report.solution.condition));
  if (report.rows > report.cols) {
    text += labelled("residual norm", fmt::format("{:.6e}", report.solution.residual_norm));
  }
  return text;
}

std::string dense_json(const SolveReport& report) {
  Json devices = Json::array();
  for (const DeviceUse& device : report.devices) {
    devices.push_back({{"name", device.name}, {"tasks", device.tasks}});
  }
  return dump(json_report(
      "tesela-solve",
      {{"method", name_of(method_names, report.solution.method)},
       {"rows", report.rows},
       {"cols", report.cols},
       {"nrhs", report.nrhs},
       {"field", report.complex ? "complex" : "real"},
       {"ranks", report.grid_rows * report.grid_cols},
       {"grid", {report.grid_rows, report.grid_cols}},
       {"devices", devices},
       {"seconds", report.whole.seconds},
       {"gflops", gflops(report.whole.flops, report.whole.seconds)},
       {"factorization", report.factorization ? timing_json(*report.factorization) : Json()},
       {"backward_error", report.solution.backward_error},
       {"condition", report.solution.condition},
       {"residual_norm", report.solution.residual_norm},
       {"mixed_precision", report.solution.mixed_precision},
       {"refinements", report.solution.refinements}}));
}

}  // namespace tesela::cli
