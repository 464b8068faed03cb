#include <fmt/core.h>

#include "interfaces/io/output_file.hpp"
#include "perf/cli/json.hpp"
#include "perf/cli/output/columns.hpp"
#include "perf/cli/output/html.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/simulate/commands.hpp"
#include "perf/cli/simulate/timelines.hpp"
#include "perf/learn/files.hpp"
#include "perf/learn/gnn.hpp"
#include "perf/profile/measure.hpp"

namespace tesela::cli {
namespace {

using simulator::Bounds;
using simulator::Problem;

Json result_of(const Problem& problem, const Bounds& bounds, const std::string& scheduler,
               const simulator::Schedule& schedule) {
  const simulator::Summary summary = simulator::summarize(problem, schedule);
  Json result{{"scheduler", scheduler},
              {"makespan", schedule.makespan},
              {"utilisation", summary.utilisation},
              {"bytes_moved", schedule.bytes_moved},
              {"evictions", schedule.evictions},
              {"energy", summary.joules ? Json(*summary.joules) : Json()}};
  const std::vector<simulator::Job>& jobs = problem.graph().jobs;
  if (jobs.size() == 1) return result;
  const std::vector<double> slowdowns = simulator::job_slowdowns(problem, bounds, summary);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    result["jobs"].push_back({{"graph", jobs[job].name},
                              {"arrival", jobs[job].arrival},
                              {"end", summary.job_ends[job]},
                              {"slowdown", slowdowns[job]}});
  }
  result["mean_slowdown"] =
      std::reduce(slowdowns.begin(), slowdowns.end()) / static_cast<double>(jobs.size());
  return result;
}

std::string overview(const Problem& problem, const Bounds& bounds) {
  const std::string unit = unit_of(problem).empty() ? "" : ", in " + unit_of(problem);
  return fmt::format("{} tasks on {}{}\nwork {:.6g}, critical path {:.6g}, lower bound {:.6g}\n",
                     problem.tasks(), problem.platform().name, unit, bounds.work,
                     bounds.critical_path, bounds.lower_bound);
}

std::string comparison(const Json& results, const Bounds& bounds) {
  std::vector<std::vector<std::string>> rows{
      {"scheduler", "makespan", "over bound", "utilisation", "bytes moved"}};
  const bool has_energy = !results[0]["energy"].is_null();
  const bool has_jobs = results[0].contains("jobs");
  if (has_energy) rows[0].emplace_back("joules");
  if (has_jobs) rows[0].emplace_back("job slowdown");
  for (const Json& result : results) {
    const auto figure = [&](const char* key) { return result[key].get<double>(); };
    const double ratio = bounds.lower_bound > 0 ? figure("makespan") / bounds.lower_bound : 1;
    rows.push_back({result["scheduler"], fmt::format("{:.6g}", figure("makespan")),
                    fmt::format("{:.3f}", ratio),
                    fmt::format("{:.1f}%", 100 * figure("utilisation")),
                    fmt::format("{:.4g}", figure("bytes_moved"))});
    if (has_energy) rows.back().push_back(fmt::format("{:.4g}", figure("energy")));
    if (has_jobs) rows.back().push_back(fmt::format("{:.2f}", figure("mean_slowdown")));
  }
  return columns(rows);
}

/// With this machine's stored profile, if they name no other.
SimulateOptions with_platform(SimulateOptions options) {
  if (!options.machine.empty() || options.workers > 0) return options;
  const auto stored = profile::stored_profile_of_this_machine();
  if (!stored) {
    throw UsageError(
        "this machine has no stored profile: run tesela profile, or give --machine or --workers");
  }
  options.machine = *stored;
  return options;
}

/// A graph that was recorded for cores alone keeps to them under `priority`.
bool leaves_gpus_idle(const Problem& problem) {
  const auto has_gpus = [](const simulator::Node& node) { return !node.gpus.empty(); };
  const auto on_gpu = [](const simulator::Task& task) { return task.gpu != simulator::none; };
  return problem.graph().is_recorded() && std::ranges::any_of(problem.platform().nodes, has_gpus) &&
         std::ranges::none_of(problem.graph().tasks, on_gpu);
}

}  // namespace

Problem load_problem(const SimulateOptions& options) {
  std::vector<simulator::TaskGraph> graphs;
  std::vector<simulator::Job> jobs;
  for (const std::string& path : options.graphs) {
    graphs.push_back(simulator::read_graph(path));
    jobs.push_back({path, options.arrivals.empty() ? 0 : options.arrivals[jobs.size()]});
  }
  simulator::TaskGraph graph = simulator::join(std::move(graphs), jobs);
  std::optional<simulator::Link> link;
  if (options.latency || options.bandwidth)
    link = {options.latency.value_or(0), options.bandwidth.value_or(simulator::unlimited)};
  simulator::Platform platform =
      options.machine.empty() ? simulator::identical_workers(options.workers, link)
                              : simulator::read_platform(options.machine, graph, options.share);
  for (simulator::Device& device : platform.devices) {
    device.task_overhead = options.overhead.value_or(device.task_overhead);
    if (options.overhead) device.access_overhead = 0;
  }
  return {std::move(graph), std::move(platform), options.conditions};
}

void run_simulate(const SimulateOptions& given, bool json) {
  const SimulateOptions options = with_platform(given);
  std::vector<std::string> inputs = options.graphs;
  inputs.insert(inputs.end(), {options.machine, options.model});
  std::FILE* const stream =
      check_outputs(inputs, {options.schedule, options.gantt, options.perfetto}, json);
  const bool learns = std::ranges::count(options.schedulers, learn::scheduler_name) > 0;
  const learn::Model model = learns ? learn::read_model(options.model) : learn::Model();
  const Problem problem = load_problem(options);
  const Bounds bounds = simulator::find_bounds(problem);
  std::vector<std::string> schedulers = options.schedulers;
  if (schedulers.empty()) {
    const bool as_run = !options.machine.empty() && problem.graph().is_recorded();
    schedulers.emplace_back(as_run ? "priority" : "heft");
  }
  if (std::ranges::count(schedulers, "priority") > 0 && leaves_gpus_idle(problem)) {
    fmt::print(stderr,
               "tesela simulate: the graph was recorded with no task on a GPU, so priority uses "
               "none. To plan for this machine, give tesela graph the same --machine.\n");
  }

  Json results = Json::array();
  std::vector<NamedSchedule> charted;
  for (const std::string& name : schedulers) {
    const auto scheduler = name == learn::scheduler_name ? make_gnn(model, options.samples)
                                                         : simulator::make_scheduler(name);
    const simulator::Schedule schedule = simulate(problem, *scheduler);
    results.push_back(result_of(problem, bounds, name, schedule));
    if (!options.schedule.empty()) write_schedule(problem, schedule, options.schedule);
    if (!options.perfetto.empty()) write_perfetto(problem, schedule, options.perfetto);
    if (!options.gantt.empty()) charted.emplace_back(name, schedule);
  }
  const std::string text = overview(problem, bounds) + '\n' + comparison(results, bounds);
  if (!options.gantt.empty()) {
    io::write_file(options.gantt, html_page("Simulated schedules",
                                            fmt::format("<pre>{}</pre>\n{}", escape_html(text),
                                                        gantt_charts(problem, charted)),
                                            gantt_style));
  }
  Json report{{"machine", problem.platform().name},
              {"workers", problem.workers()},
              {"unit", unit_of(problem)},
              {"tasks", problem.tasks()},
              {"work", bounds.work},
              {"critical_path", bounds.critical_path},
              {"lower_bound", bounds.lower_bound}};
  if (results.size() == 1) report.update(results[0]);
  report["schedulers"] = results;
  print_text(json ? dump(json_report("tesela-simulation", report)) : text, stream);
}

}  // namespace tesela::cli
