#include <fmt/core.h>

#include "interfaces/io/fields.hpp"
#include "perf/simulator/formats/draft.hpp"
#include "perf/simulator/formats/graphviz.hpp"

namespace tesela::simulator {
namespace {

/// An attribute of nodes or of edges, in any letter case.
class Attribute {
public:
  Attribute(Agraph_t* graph, int type, const char* name) : name_(name) {
    for (Agsym_t* key = nullptr; (key = agnxtattr(graph, type, key)) != nullptr;) {
      if (io::lower_case(key->name) == name) spellings_.push_back(key);
    }
  }

  [[nodiscard]] std::string_view text(void* object) const {
    for (Agsym_t* const key : spellings_) {
      if (const char* value = agxget(object, key); *value != '\0') return value;
    }
    return "";
  }

  [[nodiscard]] std::optional<double> figure(void* object, const std::string& owner,
                                             const Draft& draft) const {
    if (text(object).empty()) return {};
    return draft.number(text(object), name_, owner);
  }

private:
  const char* name_;
  std::vector<Agsym_t*> spellings_;
};

bool is_tag(Agnode_t* node) { return std::string_view(agnameof(node)).starts_with("tag_"); }

/// StarPU draws an edge each way between a task and its tag.
Agnode_t* task_of(Agraph_t* graph, Agnode_t* node) {
  for (Agedge_t* edge = is_tag(node) ? agfstout(graph, node) : nullptr; edge;
       edge = agnxtout(graph, edge)) {
    if (!is_tag(aghead(edge)) && agedge(graph, aghead(edge), node, nullptr, 0)) return aghead(edge);
  }
  return node;
}

/// Returns the task that each node is, or is the tag of.
std::unordered_map<Agnode_t*, Id> add_tasks(Agraph_t* graph, Draft& draft) {
  const Attribute kernel(graph, AGNODE, "kernel");
  const Attribute label(graph, AGNODE, "label");
  const Attribute size(graph, AGNODE, "size");
  const Attribute given_time(graph, AGNODE, "time");
  std::unordered_map<Agnode_t*, Id> tasks(agnnodes(graph));
  std::vector<std::pair<Agnode_t*, Agnode_t*>> tags;
  std::string costless;
  for (Agnode_t* node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
    if (Agnode_t* const task = task_of(graph, node); task != node) {
      tags.emplace_back(node, task);
      continue;
    }
    const std::string name = agnameof(node);
    Kind kind{.kernel = std::string(kernel.text(node)), .flops = size.figure(node, name, draft)};
    if (kind.kernel.empty() && label.text(node) != "\\N") kind.kernel = label.text(node);
    std::optional<double> time = given_time.figure(node, name, draft);
    if (kind.flops && !time) draft.graph.unit = "flop";
    if (is_tag(node) && !time && !kind.flops) time = 0;
    if (!time && !kind.flops) costless = name;
    tasks[node] = draft.add_task(name, {.kind = draft.add_kind(kind), .time = time});
  }
  // DOT makes a node of any name in an edge, such as a misspelt one.
  if (draft.graph.unit == "flop" && !costless.empty())
    draft.fail(fmt::format("task {} is missing, or has no size as others do", io::quote(costless)));
  for (const auto& [tag, task] : tags) tasks.emplace(tag, tasks.at(task));
  return tasks;
}

void add_graph(Agraph_t* graph, Draft& draft) {
  if (agisdirected(graph) == 0) draft.fail("its edges have no direction: it must be a digraph");
  const std::unordered_map<Agnode_t*, Id> tasks = add_tasks(graph, draft);
  const Attribute size(graph, AGEDGE, "size");
  for (Agnode_t* node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
    const Id parent = tasks.at(node);
    for (Agedge_t* edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge)) {
      const Id child = tasks.at(aghead(edge));
      if (child == parent && aghead(edge) != node) continue;
      const std::string name = size.text(edge).empty()
                                   ? ""
                                   : draft.graph.name(parent) + " -> " + draft.graph.name(child);
      draft.add_edge(parent, child, size.figure(edge, name, draft).value_or(0));
    }
  }
}

}  // namespace

void read_dot(io::LineReader& reader, Draft& draft) {
  parse_dot(reader, [&](Agraph_t* graph) { add_graph(graph, draft); });
}

}  // namespace tesela::simulator
