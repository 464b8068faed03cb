#include "perf/simulator/formats/draft.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "interfaces/io/fields.hpp"

namespace tesela::simulator {
namespace {

constexpr io::Quota edge_quota{"edges", 100'000'000, 32};
constexpr io::Quota use_quota{"uses of data", 200'000'000, 48};

}  // namespace

void Draft::fail(std::string_view message) const {
  throw Error(fmt::format("{}: {}", reader_.path(), message));
}

double Draft::number(std::string_view text, std::string_view what, std::string_view owner) const {
  text = io::trim(text);
  double value = 0;
  const auto [end, status] = fast_float::from_chars(text.begin(), text.end(), value);
  if (status != std::errc() || end != text.end() || !std::isfinite(value))
    fail(fmt::format("the {} of {} must be a number, not {}", what, io::quote(owner),
                     io::quote(text)));
  return value;
}

Id Draft::add_task(std::string name, const Task& task) {
  reader_.note_item(graph.tasks.size(), task_quota);
  if (!name.empty()) {
    while (graph.names.size() < graph.tasks.size())
      graph.names.push_back(std::to_string(graph.names.size()));
    graph.names.push_back(std::move(name));
  }
  graph.tasks.push_back(task);
  return count(graph.tasks) - 1;
}

Id Draft::add_timed_task(std::string name, std::string kernel, double time) {
  return add_task(std::move(name), {.kind = add_kind({.kernel = std::move(kernel)}), .time = time});
}

void Draft::add_edge(Id parent, Id child, double bytes) {
  reader_.note_item(parents_.size(), edge_quota);
  parents_.emplace_back(child, parent);
  if (bytes == 0) return;
  add_access(parent, {count(graph.data), false, true});
  add_access(child, {count(graph.data), true, false});
  graph.data.push_back({bytes});
}

void Draft::add_edge(const std::string& parent, const std::string& child, double bytes) {
  reader_.note_item(named_edges_.size(), edge_quota);
  named_edges_.push_back({task_names_.number(parent), task_names_.number(child), bytes});
  if (task_names_.size() > most_tasks) reader_.note_item(task_names_.size(), task_quota);
}

void Draft::add_access(Id task, const Access& access) {
  reader_.note_item(accesses_.size(), use_quota);
  accesses_.emplace_back(task, access);
}

void Draft::add_file(Id task, const std::string& name, double bytes, bool writes) {
  if (!writes) {
    reader_.note_item(inputs_.size(), use_quota);
    inputs_.emplace_back(task, file_names_.number(name));
    return;
  }
  outputs_.push_back({file_names_.number(name), task, count(graph.data)});
  add_access(task, {count(graph.data), false, true});
  graph.data.push_back({bytes});
}

std::string Draft::Names::name(Id number) const {
  return std::ranges::find(numbers_, number, [](const auto& entry) { return entry.second; })->first;
}

void Draft::resolve_edges() {
  if (graph.names.empty() && named_edges_.empty()) return;
  std::vector<Id> tasks(task_names_.size() + graph.tasks.size(), none);
  for (Id task = 0; task < count(graph.tasks); ++task) {
    if (std::exchange(tasks[task_names_.number(graph.name(task))], task) != none)
      fail("two tasks are named " + io::quote(graph.name(task)));
  }
  const auto shown = [&](Id number) { return io::quote(task_names_.name(number)); };
  for (const auto [parent, child, bytes] : std::exchange(named_edges_, {})) {
    if (tasks[parent] == none)
      fail(fmt::format("task {} has the missing parent {}", shown(child), shown(parent)));
    if (tasks[child] == none)
      fail(fmt::format("task {} has the missing child {}", shown(parent), shown(child)));
    add_edge(tasks[parent], tasks[child], bytes);
  }
}

// Many tasks may write files of one name, and one task may have many parents: the search goes
// through the fewer.
void Draft::connect_files() {
  std::ranges::sort(outputs_);
  for (const auto& [task, file] : inputs_) {
    const std::span<const Id> parents = graph.parents[task];
    const auto writers = std::ranges::equal_range(outputs_, file, {}, &Output::file);
    if (writers.size() <= parents.size()) {
      for (const Output& output : writers) {
        if (std::ranges::binary_search(parents, output.task))
          add_access(task, {output.datum, true, false});
      }
      continue;
    }
    for (const Id parent : parents) {
      for (const Output& output : std::ranges::equal_range(writers, parent, {}, &Output::task))
        add_access(task, {output.datum, true, false});
    }
  }
}

void Draft::check_figures() const {
  const auto refuse_if = [&](std::string_view what, const auto& is_negative) {
    std::vector<Id> faulty;
    for (Id task = 0; task < count(graph.tasks); ++task) {
      if (is_negative(task)) faulty.push_back(task);
    }
    if (faulty.empty()) return;
    fail(fmt::format("task {} has {}{}", io::quote(graph.name(faulty[0])), what,
                     faulty.size() > 1 ? fmt::format(" ({} tasks do)", faulty.size()) : ""));
  };
  const auto kind = [&](Id task) -> const Kind& { return graph.kinds[graph.tasks[task].kind]; };
  std::vector<double> least_costs;
  least_costs.reserve(graph.kinds.size());
  for (const Kind& each : graph.kinds)
    least_costs.push_back(each.costs.empty() ? 0 : std::ranges::min(each.costs));
  refuse_if("a negative time", [&](Id task) {
    return graph.tasks[task].time.value_or(0) < 0 || graph.tasks[task].submitted < 0 ||
           least_costs[graph.tasks[task].kind] < 0;
  });
  refuse_if("negative flops", [&](Id task) { return kind(task).flops.value_or(0) < 0; });
  refuse_if("data of a negative size", [&](Id task) {
    return kind(task).bytes < 0 ||
           std::ranges::any_of(graph.accesses[task],
                               [&](const Access& use) { return graph.data[use.datum].bytes < 0; });
  });
}

TaskGraph Draft::finish() {
  resolve_edges();
  // Some formats give an edge at both of its ends.
  if (!std::ranges::is_sorted(parents_)) std::ranges::sort(parents_);
  parents_.erase(std::unique(parents_.begin(), parents_.end()), parents_.end());
  graph.parents = {count(graph.tasks), std::exchange(parents_, {})};
  connect_files();
  graph.accesses = {count(graph.tasks), std::exchange(accesses_, {})};
  check_figures();
  try {
    std::ignore = graph.order();
  } catch (const Error& cycle) {
    fail(cycle.what());
  }
  return std::move(graph);
}

}  // namespace tesela::simulator
