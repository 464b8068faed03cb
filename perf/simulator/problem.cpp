// Lays out a graph on a platform.

#include <fmt/core.h>

#include <tesela/simulator/problem.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "interfaces/io/fields.hpp"
#include "perf/simulator/kinds.hpp"

namespace tesela::simulator {
namespace {

/// The table of times and the schedulers' own tables grow with this product.
constexpr double most_tasks_times_devices = 1e8;
/// Most schedulers try each task in each pool.
constexpr double most_tasks_times_pools = 1e10;

/// For each position, the lists that hold it.
Lists<Id> invert(const Lists<Id>& lists, Id positions) {
  std::vector<std::pair<Id, Id>> pairs;
  pairs.reserve(lists.offset(count(lists)));
  for (Id list = 0; list < count(lists); ++list) {
    for (const Id item : lists[list]) pairs.emplace_back(item, list);
  }
  return {positions, pairs};
}

void require_worker_count(Index workers) {
  if (workers < 1 || workers > most_workers) {
    throw Error(fmt::format("a simulation takes 1 to {} workers, not {}", most_workers, workers));
  }
}

/// The readers make only such graphs, but a program may make any.
void require_sound(const TaskGraph& graph) {
  const auto within = [](Id id, const auto& table) { return id >= 0 && id < count(table); };
  if (graph.parents.size() != graph.tasks.size() || graph.accesses.size() != graph.tasks.size()) {
    throw Error("each task needs a list of parents and one of accesses");
  }
  for (Id id = 0; id < count(graph.tasks); ++id) {
    const Task& task = graph.tasks[id];
    bool sound = within(task.kind, graph.kinds) && within(task.job, graph.jobs) && task.rank >= 0;
    for (const Id parent : graph.parents[id]) sound = sound && within(parent, graph.tasks);
    for (const Access& use : graph.accesses[id]) sound = sound && within(use.datum, graph.data);
    if (!sound) {
      throw Error(fmt::format("task {} names a parent, kind, job, rank or datum that is missing",
                              io::quote(graph.name(id))));
    }
  }
}

std::vector<double> draw_luck(Id tasks, const Conditions& conditions) {
  if (conditions.noise <= 0) return {};
  const double variance = std::log1p(conditions.noise * conditions.noise);
  std::lognormal_distribution<double> factor(-variance / 2, std::sqrt(variance));
  std::mt19937_64 engine(conditions.seed);
  std::vector<double> luck(tasks);
  for (double& each : luck) each = factor(engine);
  return luck;
}

/// Each datum once.
void merge(std::span<const Access> accesses, std::vector<Access>& merged) {
  merged.assign(accesses.begin(), accesses.end());
  std::ranges::sort(merged, {}, &Access::datum);
  std::size_t kept = 0;
  for (const Access access : merged) {
    if (kept == 0 || merged[kept - 1].datum != access.datum) merged[kept++] = access;
    merged[kept - 1].reads |= access.reads;
    merged[kept - 1].writes |= access.writes;
  }
  merged.resize(kept);
}

}  // namespace

Platform identical_workers(Id workers, std::optional<Link> link) {
  require_worker_count(workers);
  return {.name = fmt::format("{} identical worker{}", workers, workers == 1 ? "" : "s"),
          .devices = {Device()},
          .nodes = link ? std::vector<Node>(workers) : std::vector<Node>{{.cores = workers}},
          .network = link.value_or(Link()),
          .contention = false,
          .keeps_ranks = false,
          .in_seconds = false};
}

Problem::Problem(TaskGraph graph, Platform platform, const Conditions& conditions)
    : graph_(std::move(graph)),
      platform_(std::move(platform)),
      release_times_(conditions.release_times),
      scale_(platform_.in_seconds && graph_.unit == "ms" ? 1e-3 : 1),
      luck_(draw_luck(tasks(), conditions)) {
  if (!platform_.in_seconds && graph_.unit == mixed_units) {
    throw Error("the graphs' costs are in unlike units, which only a machine can convert");
  }
  require_sound(graph_);
  order_ = graph_.order();
  children_ = invert(graph_.parents, tasks());
  lay_out_workers();
  lay_out_routes();
  price_kinds();
  trace_values();
  double total = 0;
  for (Id task = 0; task < tasks(); ++task) {
    const double time = duration(task, fastest_device(task));
    total += time + release(task);
    if (time >= 0 && total < 1e300) continue;
    throw Error(fmt::format("task {} ({}) {}", io::quote(graph_.name(task)),
                            io::quote(graph_.kinds[graph_.tasks[task].kind].kernel),
                            time == never
                                ? "fits no worker: none has a time for it and room for its data"
                                : "has a time that is negative or too large"));
  }
}

void Problem::lay_out_workers() {
  const Id ranks = platform_.keeps_ranks ? graph_.ranks() : 1;
  if (ranks > count(platform_.nodes)) {
    throw Error(fmt::format("the graph has {} ranks, but there are only {} nodes", ranks,
                            platform_.nodes.size()));
  }
  if (ranks > 1) platform_.nodes.resize(ranks);
  Index total = 0;
  for (const Node& node : platform_.nodes) {
    if (node.cores < 1) throw Error("each node needs a core");
    total += node.cores + count(node.gpus);
  }
  require_worker_count(total);

  const bool all_unlike =
      std::ranges::any_of(graph_.kinds, [](const Kind& kind) { return !kind.costs.empty(); });
  if (!all_unlike) devices_ = platform_.devices;
  const auto add_pools = [&](Id device, Id memory, Id size) {
    for (const Id end = workers() + size; workers() < end;) {
      if (all_unlike) devices_.push_back(platform_.devices.at(device));
      const Range members{workers(), all_unlike ? workers() + 1 : end};
      pool_of_.resize(members.end, count(pools_));
      pools_.push_back({all_unlike ? members.begin : device, memory, members});
    }
  };
  for (Id position = 0; position < count(platform_.nodes); ++position) {
    const Node& node = platform_.nodes[position];
    const Id host = count(memories_);
    if (position == 0 || ranks > 1)
      domains_.push_back({{count(pools_), 0}, {workers(), 0}, {host, 0}, {}});
    memories_.push_back({position, host, none, {}, {}});
    for (const Node::Gpu& gpu : node.gpus) {
      has_gpus_ = true;
      add_pools(gpu.device, count(memories_), 1);
      memories_.push_back({position, host, count(memories_) - host - 1, gpu.up, gpu.down,
                           platform_.devices.at(gpu.device).memory_bytes});
    }
    add_pools(node.core_device, host, node.cores);
    domains_.back().pools.end = count(pools_);
    domains_.back().workers.end = workers();
    domains_.back().memories.end = count(memories_);
  }
  if (1.0 * std::max(tasks(), count(domains_)) * count(devices_) > most_tasks_times_devices) {
    throw Error("tasks times unlike workers may be at most 100 million");
  }
  if (1.0 * tasks() * domains_[0].pools.size() > most_tasks_times_pools) {
    throw Error("tasks times the memories that each may use can be at most 10 billion");
  }
  for (Domain& domain : domains_) domain.workers_by_device.resize(devices_.size());
  for (Id worker = 0; worker < workers(); ++worker)
    ++domains_[domain_of_worker(worker)].workers_by_device.at(device_of(worker));
}

void Problem::lay_out_routes() {
  const Link network = platform_.nodes.size() > 1 ? platform_.network : Link();
  const double size = count(memories_);
  // A mean route leaves one memory and enters another, and between nodes it crosses the network.
  const double per_node = size / count(platform_.nodes);
  const double crossing = pinned() || size == 1 ? 0 : (size - per_node) / (size - 1);
  mean_latency_ = crossing * network.latency;
  mean_pace_ = crossing / network.bandwidth;
  for (const Memory& memory : memories_) {
    entry_latencies_.push_back(network.latency + memory.up.latency);
    entry_paces_.push_back(1 / network.bandwidth + 1 / memory.up.bandwidth);
    mean_latency_ += (memory.up.latency + memory.down.latency) / size;
    mean_pace_ += (1 / memory.up.bandwidth + 1 / memory.down.bandwidth) / size;
  }
}

void Problem::price_kinds() {
  for (const Kind& kind : graph_.kinds) {
    if (!kind.costs.empty() && count(kind.costs) != workers()) {
      throw Error(fmt::format("a task has costs for {} workers, but there are {}",
                              kind.costs.size(), workers()));
    }
    // Between ranks of one host a message is a copy, which takes a core.
    const bool may_be_passive = kind.kernel == "message" || kind.kernel == "barrier";
    bool passive = may_be_passive && kind.flops == 0.0;
    for (Id id = 0; id < count(devices_); ++id) {
      const Device& device = devices_[id];
      const bool barred = device.is_gpu && (kind.needs_core || may_be_passive);
      times_.push_back(!kind.costs.empty() ? scale_ * kind.costs[id]
                       : barred            ? never
                                           : device.time(kind));
      passive = passive && (barred || times_.back() == 0);
    }
    passive_.push_back(passive);
  }
}

void Problem::trace_values() {
  std::vector<std::pair<Id, Id>> inputs;
  std::vector<std::pair<Id, Id>> outputs;
  std::vector<Id> hosts;
  for (const Memory& memory : memories_) {
    if (memory.gpu == none) hosts.push_back(memory.host);
  }
  const auto home_of = [&](Id datum) {
    const Id rank = graph_.data[datum].home;
    return rank < 0 ? none : hosts[rank % count(hosts)];
  };
  footprints_.resize(tasks());
  std::vector<Id> latest(graph_.data.size(), none);
  std::vector<Access> accesses;
  for (const Id task : memories_.size() > 1 ? order_ : std::span<const Id>()) {
    merge(graph_.accesses[task], accesses);
    for (const auto [datum, reads, writes] : accesses) {
      const double bytes = graph_.data[datum].bytes;
      footprints_[task] += bytes;
      if (reads && latest[datum] == none && home_of(datum) != none) {
        latest[datum] = count(values_);
        values_.push_back({.bytes = bytes, .datum = datum, .origin = home_of(datum)});
      }
      const Id read = reads ? latest[datum] : none;
      if (read != none) inputs.emplace_back(task, read);
      if (!writes) continue;
      latest[datum] = count(values_);
      outputs.emplace_back(task, latest[datum]);
      values_.push_back({.bytes = bytes, .datum = datum, .producer = task, .replaces = read});
    }
  }
  for (const Id value : latest) {
    if (value != none && values_[value].producer != none)
      values_[value].home = home_of(values_[value].datum);
  }
  inputs_ = {tasks(), inputs};
  outputs_ = {tasks(), outputs};
  readers_ = invert(inputs_, count(values_));
}

Problem Problem::without_noise() const {
  Problem expected = *this;
  expected.luck_.clear();
  return expected;
}

double Problem::release(Id task) const {
  const Task& given = graph_.tasks[task];
  return graph_.jobs[given.job].arrival + platform_.start_up +
         (release_times_ ? scale_ * given.submitted : 0);
}

std::string Problem::worker_name(Id worker) const {
  const Memory& memory = memories_[memory_of(worker)];
  if (!platform_.keeps_ranks) return fmt::format("worker {}", worker);
  const std::string node = platform_.nodes.size() > 1 ? fmt::format("node {} ", memory.node) : "";
  if (memory.gpu != none) return fmt::format("{}GPU {}", node, memory.gpu);
  Id first = pool_of(worker);
  while (first > 0 && pools_[first - 1].memory == memory.host) --first;
  return fmt::format("{}core {}", node, worker - pools_[first].workers.begin);
}

}  // namespace tesela::simulator
