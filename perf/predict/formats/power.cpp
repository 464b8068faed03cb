// Energy from a monitoring system's samples of each node's power.

#include <algorithm>
#include <unordered_map>

#include "interfaces/io/fields.hpp"
#include "perf/predict/formats/columns.hpp"
#include "perf/predict/formats/formats.hpp"

namespace tesela::predict {
namespace {

/// A sample holds until the next, but no longer than this. To interpolate would make a job's
/// energy depend on what came after its end.
constexpr double longest_hold = 900;

struct Sample {
  double time;
  double watts;
};

constexpr io::Quota sample_quota{"samples", 1'000'000'000, sizeof(Sample)};

/// A job's start or end on a node.
struct Event {
  double time;
  std::size_t job;
  double claim;  ///< its processors there, and their negative at the end
};

struct Node {
  std::vector<Sample> samples;
  std::vector<Event> events;
};

using Nodes = std::unordered_map<std::string, Node>;

/// Monitoring systems often add the domain.
std::string short_name(const std::string& host) {
  const bool is_address = host.find_first_not_of("0123456789.") == std::string::npos;
  return is_address ? host : io::lower_case(host.substr(0, host.find('.')));
}

Nodes read_samples(const Source& source, Tally& skipped) {
  Text text(source.power);
  Table table(text);
  Columns columns(table.header(), table.delimiter(), source, source.power, Role::sample_node,
                  Role::sample_power);
  for (const Role role : {Role::sample_node, Role::sample_time, Role::sample_power}) {
    columns.require(role);
  }
  Nodes nodes;
  std::size_t samples = 0;
  for (Row row; table.next(row, skipped);) {
    try {
      const Sample sample{columns.value(row, Role::sample_time),
                          columns.value(row, Role::sample_power)};
      if (is_known(sample.time) && sample.watts > 0) {
        text.note_item(samples++, sample_quota);
        nodes[short_name(columns.text(row, Role::sample_node))].samples.push_back(sample);
      } else {
        skipped.add("no reading", row.place());
      }
    } catch (const BadValue& fault) {
      skipped.add("an unreadable value", row.place() + ": " + fault.what());
    }
  }
  return nodes;
}

/// NaN unless the samples cover all of the time.
double joules_between(const std::vector<Sample>& samples, double from, double to) {
  auto next = std::ranges::upper_bound(samples, from, {}, &Sample::time);
  if (next == samples.begin()) return unknown;
  double joules = 0;
  for (; from < to; ++next) {
    const double until = next == samples.end() ? to : std::min(to, next->time);
    if (until - next[-1].time > longest_hold) return unknown;
    joules += next[-1].watts * (until - from);
    from = until;
    if (next == samples.end()) break;
  }
  return joules;
}

/// Jobs on a node at the same time share its power by their processors.
void share_out(Node& node, std::vector<double>& energies) {
  std::ranges::stable_sort(node.samples, {}, &Sample::time);
  std::ranges::stable_sort(node.events, {}, &Event::time);
  /// Since the node was last empty. A job's energy follows from the readings at its two ends.
  struct Meter {
    double joules_a_processor = 0;
    std::size_t gaps = 0;
    double claims = 0;
  } meter;
  std::unordered_map<std::size_t, Meter> starts;
  double since = 0;
  for (const Event& event : node.events) {
    if (starts.empty()) {
      meter = {};
    } else if (event.time > since) {
      const double joules = joules_between(node.samples, since, event.time);
      meter.joules_a_processor += either(joules / meter.claims, 0);
      meter.gaps += is_known(joules) ? 0 : 1;
    }
    since = event.time;
    meter.claims += event.claim;
    if (event.claim > 0) {
      starts[event.job] = meter;
    } else if (const auto start = starts.extract(event.job)) {
      const double used = meter.joules_a_processor - start.mapped().joules_a_processor;
      energies[event.job] += meter.gaps == start.mapped().gaps ? -event.claim * used : unknown;
    }
  }
}

/// Returns why it cannot, or null.
const char* place(const Job& job, std::size_t index, Nodes& nodes) {
  const Outcome& outcome = job.outcome;
  if (!is_known(outcome.start)) return "no start time";
  std::vector<std::string> hosts;
  try {
    hosts = expand_names(job.hosts);
  } catch (const BadValue&) {
    return "an unreadable node list";
  }
  if (hosts.empty()) return "no node list";
  std::ranges::transform(hosts, hosts.begin(), short_name);
  std::ranges::sort(hosts);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
  const double claim = either(job.request.processors / static_cast<double>(hosts.size()), 1);
  const char* fault = nullptr;
  for (const std::string& host : hosts) {
    const auto node = nodes.find(host);
    if (node == nodes.end()) {
      fault = "a node with no samples";
      continue;
    }
    node->second.events.push_back({outcome.start, index, claim});
    if (outcome.is_over())
      node->second.events.push_back({outcome.start + outcome.time, index, -claim});
  }
  return fault;
}

}  // namespace

void join_power(const Source& source, History& history) {
  Nodes nodes = read_samples(source, history.skipped_samples);
  std::vector<const char*> faults(history.jobs.size());
  for (std::size_t k = 0; k < faults.size(); ++k) {
    const Job& job = history.jobs[k];
    if (job.outcome.ran() || job.outcome.state == State::running) faults[k] = place(job, k, nodes);
  }
  std::vector<double> energies(faults.size());
  for (auto& [name, node] : nodes) share_out(node, energies);
  for (std::size_t k = 0; k < faults.size(); ++k) {
    Job& job = history.jobs[k];
    if (!job.outcome.ran() || is_known(job.outcome.energy)) continue;
    if (!faults[k] && energies[k] > 0) {
      job.outcome.energy = energies[k];
    } else {
      history.unmetered.add(faults[k] ? faults[k] : "a time with no sample in the last 15 minutes",
                            "job " + job.id);
    }
  }
}

}  // namespace tesela::predict
