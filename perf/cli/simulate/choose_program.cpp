#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

#include "perf/cli/report.hpp"
#include "perf/cli/simulate/candidates.hpp"
#include "perf/profile/files.hpp"
#include "perf/profile/measure.hpp"
#include "perf/profile/parts.hpp"
#include "perf/profile/program/projection.hpp"
#include "perf/simulator/machines/cluster.hpp"
#include "runtime/share.hpp"

namespace tesela::cli {
namespace {

constexpr double least_match = 0.05;

profile::LoopRates base_rates(const std::string& name) {
  try {
    if (!name.empty()) return profile::LoopRates(profile::read_profile(profile::find_file(name)));
  } catch (const Error& error) {
    throw Error(fmt::format("--base: {}", error.what()));
  }
  if (const auto stored = profile::stored_profile_of_this_machine()) {
    const profile::Profile here = profile::read_profile(*stored);
    if (!here.loops.empty()) return profile::LoopRates(here);
  }
  fmt::print(stderr, "tesela choose: timing this machine's loops\n");
  profile::Profile here;
  profile::measure_loops(here, runtime::share_of_cores({}), profile::Budget(10));
  return profile::LoopRates(here);
}

/// A program runs on one node.
profile::LoopRates node_rates(const profile::Cluster& cluster) {
  if (cluster.nodes.size() > 1) throw Error("it has several kinds of node: name their profiles");
  return profile::LoopRates(cluster.nodes[0].profile);
}

Json describe(const profile::Phase& phase, double whole_seconds, const profile::LoopRates& base) {
  Json matches = Json::array();
  for (const profile::Need& match : profile::matches(phase, base)) {
    if (match.units < least_match) break;
    matches.push_back(
        {{"loop", match.loop}, {"share", match.units}, {"bytes", std::round(match.bytes)}});
  }
  double unknown = 0;
  for (const auto& [needs, share] : phase.parts) unknown += needs.empty() ? share : 0;
  return {{"weight", phase.seconds / whole_seconds},
          {"threads", phase.threads(base.cores())},
          {"matches", matches},
          {"unknown", unknown}};
}

Json project_on(const profile::Cluster& cluster, const profile::Observation& run,
                const std::vector<profile::Phase>& phases, const profile::LoopRates& base) {
  const profile::Projection projection = project(phases, base, node_rates(cluster));
  const simulator::Host node = simulator::describe_host(cluster.nodes[0].profile);
  if (static_cast<double>(run.peak_bytes) > node.memory_bytes)
    throw Error("the program does not fit in its memory");
  Json energy;
  if (node.idle_watts && node.busy_watts) {
    energy = *node.idle_watts * projection.seconds + *node.busy_watts * projection.cpu_seconds;
  }
  return {{"seconds", projection.seconds},
          {"range", {projection.least_seconds, projection.most_seconds}},
          {"seconds_by_peak", projection.seconds_by_peak},
          {"energy", energy}};
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string phases_text(const Json& program) {
  std::string text = fmt::format(
      "It took {} here{}.\n\nweight  threads  most like\n", duration(program["seconds"]),
      program["sampled"] ? "" : ", where the kernel grants no samples of its code");
  for (const Json& phase : program["phases"]) {
    std::vector<std::string> words;
    for (const Json& match : phase["matches"]) {
      const double mebibytes = match["bytes"].get<double>() / (1 << 20);
      words.push_back(percent(match["share"]) + ' ' + match["loop"].get<std::string>() +
                      (mebibytes < 1 ? "" : fmt::format(" on {:.0f} MiB", mebibytes)));
    }
    const double threads = phase["threads"];
    if (phase["unknown"] >= least_match) words.push_back(percent(phase["unknown"]) + " unknown");
    if (threads < 0.2) words = {"waiting"};
    text += fmt::format("{:>6}  {:>7.1f}  {}\n", percent(phase["weight"]), threads,
                        fmt::join(words, ", "));
  }
  return text + '\n';
}

}  // namespace

std::string choose_for_program(const ChooseOptions& options, bool json) {
  const Candidates candidates(options);
  // Before the run, which may be long, find out whether there is anything to rank.
  static_cast<void>(candidates.rank([](const profile::Cluster& cluster) {
    node_rates(cluster);
    const bool has_power =
        simulator::describe_host(cluster.nodes[0].profile).busy_watts.has_value();
    return Json{{"seconds", 0}, {"energy", has_power ? Json(0) : Json()}};
  }));
  const profile::LoopRates base = base_rates(options.base);
  const profile::Observation run =
      profile::observe(options.command, json ? STDERR_FILENO : STDOUT_FILENO);
  const std::vector<profile::Phase> phases = find_phases(run, base);

  double seconds = 0;
  for (const profile::Phase& phase : phases) seconds += phase.seconds;
  Json program{{"seconds", seconds},
               {"peak_bytes", run.peak_bytes},
               {"sampled", run.has_samples},
               {"counted", run.has_counters},
               {"phases", Json::array()}};
  for (const profile::Phase& phase : phases)
    program["phases"].push_back(describe(phase, seconds, base));
  const Json ranking = candidates.rank(
      [&](const profile::Cluster& cluster) { return project_on(cluster, run, phases, base); });
  if (json) return candidates.json(ranking, {{"program", program}});
  return phases_text(program) + "Projected, best first:\n" +
         ranking_text(ranking, {"range"}, [](const Json& row) {
           return std::vector{duration(row["range"][0]) + " to " + duration(row["range"][1])};
         });
}

}  // namespace tesela::cli
