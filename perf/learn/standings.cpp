#include "perf/learn/standings.hpp"

#include <algorithm>
#include <cmath>

namespace tesela::learn {
namespace {

/// By the name that `key` gives each case, leaving out those that get none.
std::vector<Group> groups_by(const Comparison& comparison, const auto& key) {
  std::vector<Group> groups;
  for (Id position = 0; position < count(comparison.cases); ++position) {
    const std::string name = key(comparison.cases[position]);
    if (name.empty()) continue;
    auto group = std::ranges::find(groups, name, &Group::name);
    if (group == groups.end()) group = groups.insert(group, {name, {}});
    group->cases.push_back(position);
  }
  return groups;
}

}  // namespace

std::vector<Group> main_groups(const Comparison& comparison) {
  return groups_by(comparison, [](const Comparison::Label& label) {
    return label.unlike ? "unlike workers" : label.machine;
  });
}

std::vector<Group> detailed_groups(const Comparison& comparison) {
  std::vector<Group> groups;
  const auto add = [&](const std::function<std::string(const Comparison::Label&)>& key) {
    const auto if_unlike = [&](const Comparison::Label& label) {
      return label.unlike ? key(label) : "";
    };
    for (Group& group : groups_by(comparison, if_unlike)) groups.push_back(std::move(group));
  };
  add(&Comparison::Label::machine);
  add(&Comparison::Label::family);
  add([](const auto& label) { return label.tasks <= 300 ? "up to 300 tasks" : ""; });
  add([](const auto& label) { return label.tasks > 300 ? "over 300 tasks" : ""; });
  return groups;
}

std::vector<Entry> rivals_of(const Comparison& comparison) {
  std::vector<Entry> entries;
  entries.reserve(comparison.teachers.size() + 2);
  for (const Contestant& teacher : comparison.teachers)
    entries.push_back({teacher.name, {&teacher}});
  for (const Contestant* other : {&comparison.perturbed, &comparison.untrained})
    entries.push_back({other->name, {other}});
  return entries;
}

std::vector<Entry> networks_of(const Comparison& comparison) {
  std::vector<Entry> entries;
  for (const Contestant& network : comparison.networks) {
    const std::string name = network.name + (network.samples ? "" : ", 1 sample");
    if (entries.empty() || entries.back().name != name) entries.push_back({name, {}});
    entries.back().members.push_back(&network);
  }
  return entries;
}

double ratio(const Contestant& one, const Contestant& other, const Group& group) {
  double logs = 0;
  for (const Id k : group.cases)
    logs += std::log(one.outcomes[k].makespan / other.outcomes[k].makespan);
  return std::exp(logs / count(group.cases));
}

double ratio(const Entry& entry, const Contestant& other, const Group& group) {
  double product = 1;
  for (const Contestant* member : entry.members) product *= ratio(*member, other, group);
  return std::pow(product, 1.0 / count(entry.members));
}

Standing::Standing(const Comparison& comparison, const Entry& entry, const Group& group)
    : makespan(ratio(entry, comparison.teachers[0], group)) {
  const Contestant& heft = comparison.teachers[0];
  const double share = 1.0 / count(entry.members) / count(group.cases);
  double tasks = 0;
  for (const Contestant* member : entry.members) {
    best_seed = std::min(best_seed, ratio(*member, heft, group));
    worst_seed = std::max(worst_seed, ratio(*member, heft, group));
    for (const Id k : group.cases) {
      const Outcome& outcome = member->outcomes[k];
      const auto wins = [&](const Contestant& teacher) {
        return outcome.makespan > 1.03 * teacher.outcomes[k].makespan;
      };
      worst_case = std::max(worst_case, outcome.makespan / heft.outcomes[k].makespan);
      losses += std::ranges::any_of(comparison.teachers, wins) ? share : 0;
      utilisation += share * outcome.utilisation;
      slowdown *= std::pow(outcome.slowdown, share);
      microseconds += 1e6 * outcome.seconds;
      tasks += comparison.cases[k].tasks;
    }
  }
  microseconds /= tasks;
}

std::vector<Entry> entries_of(const Comparison& comparison) {
  std::vector<Entry> entries = rivals_of(comparison);
  for (Entry& entry : networks_of(comparison)) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace tesela::learn
