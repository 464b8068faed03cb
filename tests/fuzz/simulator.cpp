// Graphs, machines and learned schedulers: what is accepted is simulated.

#include <tesela/simulator/summary.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "perf/learn/files.hpp"
#include "perf/learn/gnn.hpp"
#include "perf/profile/files.hpp"
#include "perf/profile/starpu_models.hpp"
#include "perf/simulator/machines/cluster.hpp"
#include "tests/fuzz/target.hpp"

namespace tesela::fuzz {
namespace {

using namespace simulator;

constexpr const char* node = R"({"format": "tesela-profile", "version": 1, "name": "n",
"devices": [{"name": "cpu", "workers": 4, "memory_bytes": 1e9},
  {"name": "gpu0", "workers": 1, "memory_bytes": 4e4}, {"name": "gpu1", "workers": 1, "same_as": "gpu0"}],
"links": [{"from": "cpu", "to": "gpu0", "mode": "staged", "latency": 1e-5, "bandwidth": 1e9, "source": "measured"},
  {"from": "gpu0", "to": "gpu1", "latency": 0, "bandwidth": 5e9, "source": "measured"},
  {"from": "node", "to": "node", "latency": 2e-6, "bandwidth": 1e9, "source": "measured"}],
"overheads": [{"device": "cpu", "per": "task", "seconds": 1e-6, "source": "measured"}],
"power": [{"device": "cpu", "load": "idle", "watts": 9, "source": "measured"},
  {"device": "cpu", "load": "gemm", "busy": 4, "watts": 50, "source": "measured"}],
"kernels": [
  {"device": "cpu", "kernel": "gemm", "type": "d", "m": 64, "n": 64, "k": 8, "busy": 4, "flops": 65536, "bytes": 40960, "seconds": 2e-6, "source": "measured"},
  {"device": "cpu", "kernel": "gemm", "type": "d", "m": 64, "n": 64, "k": 64, "busy": 1, "flops": 524288, "seconds": 7e-6, "source": "measured"},
  {"device": "gpu0", "kernel": "gemm", "type": "s", "busy": 1, "flops": 1e12, "seconds": 1, "source": "data sheet"}]})";

void run(const TaskGraph& graph, const Platform& platform, Scheduler& scheduler) {
  const Problem problem(graph, platform, {.release_times = true});
  const Schedule schedule = simulate(problem, scheduler);
  require(std::isfinite(schedule.makespan), "a makespan is a number");
  require(schedule.makespan >= 0.99 * find_bounds(problem).critical_path, "the critical path");
  require(!(summarize(problem, schedule).utilisation < 0), "a utilisation");
}

/// Over many inputs, each gets its turn.
std::unique_ptr<Scheduler> any_scheduler(const std::string& bytes) {
  static const learn::Model model = learn::read_model(learn::shipped);
  const std::vector<std::string> names = scheduler_names();
  const std::size_t choice = bytes.size() % (names.size() + 1);
  return choice < names.size() ? make_scheduler(names[choice]) : learn::make_gnn(model, 2);
}

void require_same_when_written(const TaskGraph& graph, const std::string& path) {
  write_graph(graph, path);
  try {
    const TaskGraph again = read_graph(path);
    require(again.tasks.size() == graph.tasks.size(), "a written graph keeps its tasks");
    require(again.parents.offset(count(again.tasks)) == graph.parents.offset(count(graph.tasks)),
            "a written graph keeps its edges");
  } catch (const Error& error) {
    // Bytes that are not UTF-8 all become the same letter.
    require(std::strstr(error.what(), "two tasks are named") != nullptr, error.what());
  }
}

void use_graph(const std::string& bytes) {
  const TaskGraph graph = read_graph(save("input", bytes));
  require_same_when_written(graph, "again.json");
  if (std::ranges::all_of(graph.kinds, [](const Kind& kind) { return kind.costs.empty(); })) {
    static const profile::Cluster cluster{
        "two", {{profile::read_profile(save("node.json", node)), 2}}, {{1e-6, 1e9}}};
    run(graph, make_platform(cluster, graph, {}), *any_scheduler(bytes));
  }
  run(graph, identical_workers(2, Link{1, 100}), *any_scheduler(bytes));
}

Seeds json_graphs() {
  return {
      stored("graph.json"), stored("trace.json"),
      R"({"format": "tesela-graph", "version": 1, "unit": "ms", "tasks": [{"id": "a", "time": 2, "submitted": 1},
      /* b */ {"id": "b", "costs": [3, 1.5], "after": ["a"], "bytes": [8e6], "priority": -1}]})",
      R"({"workflow": {"tasks": [{"name": "a", "runtime": 2, "children": ["b"], "files": [{"link": "output", "name": "f", "size": 40}]},
      {"name": "b", "runtimeInSeconds": 5, "files": [{"link": "input", "name": "f", "sizeInBytes": 40}]}]}})",
      R"({"workflow": {"specification": {"tasks": [{"name": "x", "id": "a", "outputFiles": ["f"]},
      {"id": "b", "parents": ["a"], "inputFiles": ["f"]}], "files": [{"id": "f", "sizeInBytes": 40}]},
      "execution": {"tasks": [{"id": "a", "runtimeInSeconds": 2}, {"id": "b", "runtimeInSeconds": 3}]}}})"};
}

Seeds dot_graphs() {
  return {
      "// a\ndigraph G {\n a [size=\"2e9\"]; b [size=3]; c [size=5, label=<<b>c</b>>]\n"
      " a -> b; a -> c [size=40] /* d */ }\n",
      R"(strict digraph { node [label=gemm]; subgraph s { a, "b\"" -> {c d:p} } e [kernel=potrf] })",
      R"(digraph { "tag_1" -> "task_1" -> "tag_1" -> "tag_2"; task_1 [time=2] })"};
}

Seeds dax_graphs() {
  return {R"(<?xml version="1.0"?><!DOCTYPE adag [<!ENTITY e "f">]><adag><!-- a -->
    <job id="a" name="&lt;&e;" runtime="2"><uses file="f" link="output" size="40"/></job>
    <job id="b"><profile key="runtime">3</profile><uses name="f" link="inout"/></job>
    <child ref="b"><parent ref="a"/></child></adag>)"};
}

Seeds line_graphs() {
  return {
      "3\n0 0 0\n1 2 1 0\n2 3 1 1\n\n3 5 1 1\n4 0 2 2 3\n# notes\n",
      "Control: WontUse\nJobId: 9\n\nName: gemm\nJobId: 0_3\nDependsOn: 0_1\nStartTime: 9\n"
      "EndTime: 14\nSubmitTime: 2\nHandles: ab cd\nModes: R S\nSizes: 40 7\nEndDependencies: 5\n"
      "JobId: 0_1\nMPIRank: 1\nPriority: 2\nSubmitTime: 1\nHandles: ab\nModes: RW\nSizes: 40\n"};
}

const TaskGraph& recorded_graph() {
  static const TaskGraph graph = read_graph(VERSION_1_FOLDER "/graph.json");
  return graph;
}

void use_cluster(const profile::Cluster& cluster, const std::string& bytes) {
  require(!to_json(cluster).empty(), "a machine can be shown");
  std::ignore = describe_host(cluster.nodes.at(0).profile);
  require(machine_of_rank(cluster, 1, {}).cores >= 1, "a rank has a core");
  const Share few{.threads = 1, .gpus = {}};
  run(recorded_graph(), make_platform(cluster, recorded_graph(), few), *any_scheduler(bytes));
}

void use_machine(const std::string& bytes) {
  // A cluster may name only the files here.
  if (bytes.find("profile\":") != std::string::npos &&
      bytes.find_first_of("/\\") != std::string::npos)
    return;
  setenv("TESELA_PROFILES", ".", 1);
  save("node.json", node);
  use_cluster(profile::read_cluster(save("input", bytes)), bytes);
}

Seeds machines() {
  return {node, R"({"format": "tesela-cluster", "version": 1, "name": "c", "nodes": [
    {"profile": "node.json", "count": 1}, {"profile": "node", "count": 3}],
    "network": {"latency": 0, "bandwidth": 5e9, "source": "data sheet"}})"};
}

void use_starpu_model(const std::string& bytes) {
  const profile::Profile imported = profile::import_starpu_models({save("gemm.host", bytes)});
  try {
    std::ignore = profile::read_profile(save("imported.json", to_json(imported)));
  } catch (const Error& error) {
    require(false, error.what());
  }
  use_cluster({"two", {{imported, 2}}, {{0, 1e9}}}, bytes);
}

Seeds starpu_models() {
  const std::string times =
      "1\n# entries\n2\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n"
      "8c 24576 6.5536e4 2.6e1 3.9 2.4e7 6.5e10 91\n24 98304 524288 7.5e1 4 1e7 8e9 15\n";
  return {"# version\n45\n\n2\n1\n0\n0\n1\n" + times + "1\n1\n0\n1\n" + times};
}

/// What is not JSON gives weights, which so pass the checksum.
void use_learned(const std::string& bytes) {
  learn::Model model;
  if (bytes.starts_with('{')) {
    const bool has_runs = bytes.find("\"runs\"") != std::string::npos;
    save("input", bytes);
    if (has_runs && learn::read_checkpoint("input").runs.empty()) return;
    model = has_runs ? learn::read_checkpoint("input").runs[0].model : learn::read_model("input");
  } else {
    model = learn::untrained_model(learn::Variant(bytes.size() % learn::variant_names.size()), {1});
    std::size_t used = 0;
    for (learn::Table& table : model.parameters) {
      if (used + sizeof(float) > bytes.size()) break;
      std::memcpy(table.entries.data(), &bytes[std::exchange(used, used + sizeof(float))],
                  sizeof(float));
    }
    learn::write_model(model, "any", "input");
    model = learn::read_model("input");
  }
  run(recorded_graph(), identical_workers(2, Link{1, 100}), *learn::make_gnn(model, 2));
}

Seeds learned() {
  return {stored("scheduler.json.gz"), stored("checkpoint.json.gz"), std::string(200, '?')};
}

}  // namespace

std::vector<Target> simulator_targets() {
  return {{"json_graph", use_graph, json_graphs}, {"dot_graph", use_graph, dot_graphs},
          {"dax_graph", use_graph, dax_graphs},   {"line_graph", use_graph, line_graphs},
          {"machine", use_machine, machines},     {"starpu_model", use_starpu_model, starpu_models},
          {"learned", use_learned, learned}};
}

}  // namespace tesela::fuzz
