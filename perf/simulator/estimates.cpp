// How long a Problem's tasks and transfers are expected to take.

#include <tesela/simulator/problem.hpp>

#include <algorithm>

namespace tesela::simulator {

double Problem::duration(Id task, Id device) const {
  const Task& given = graph_.tasks[task];
  const Device& on = devices_[device];
  if (footprints_[task] > on.memory_bytes) return never;
  if (passive_[given.kind]) return 0;
  double time = times_[given.kind * devices_.size() + device];
  // A measured time says nothing of the other kind of device.
  if (given.time)
    time = on.is_gpu == (has_gpus_ && given.gpu != none) ? scale_ * *given.time : never;
  return time + on.task_overhead + on.access_overhead * count(graph_.accesses[task]);
}

double Problem::mean_duration(Id task) const {
  const std::vector<Id>& members = domain(task).workers_by_device;
  double sum = 0;
  double able = 0;
  for (Id device = 0; device < count(members); ++device) {
    const double time = duration(task, device);
    if (time == never) continue;
    sum += members[device] * time;
    able += members[device];
  }
  return sum / able;
}

Id Problem::fastest_device(Id task) const {
  const std::vector<Id>& members = domain(task).workers_by_device;
  Id fastest = none;
  for (Id device = 0; device < count(members); ++device) {
    if (members[device] > 0 &&
        (fastest == none || duration(task, device) < duration(task, fastest)))
      fastest = device;
  }
  return fastest;
}

void Problem::arrivals(double bytes, std::span<const Holding> holdings, const Domain& domain,
                       std::span<double> times) const {
  const auto on_host = [&](const Holding& holding) {
    return holding.time + memories_[holding.memory].down.time(bytes);
  };
  double exported = never;
  for (const Holding& holding : holdings) exported = std::min(exported, on_host(holding));
  for (Id memory = domain.memories.begin; memory < domain.memories.end; ++memory)
    times[memory] = exported + entry_latencies_[memory] + bytes * entry_paces_[memory];

  for (const Holding& holding : holdings) {
    if (!domain.memories.contains(holding.memory)) continue;
    const Memory& here = memories_[holding.memory];
    const Node& node = platform_.nodes[here.node];
    const double at_host = on_host(holding);
    const double by_peer =
        here.gpu != none && node.peer ? holding.time + node.peer->time(bytes) : never;
    times[here.host] = std::min(times[here.host], at_host);
    for (Id gpu = here.host + 1; gpu <= here.host + count(node.gpus); ++gpu)
      times[gpu] = std::min({times[gpu], by_peer, at_host + memories_[gpu].up.time(bytes)});
    times[holding.memory] = std::min(times[holding.memory], holding.time);
  }
}

std::vector<double> Problem::upward_ranks() const {
  std::vector<double> ranks(tasks());
  for (Id position = tasks(); position-- > 0;) {
    const Id task = order_[position];
    const double rank = ranks[task] += mean_duration(task);
    for_each_dependence(task, [&](Id earlier, double transfer) {
      ranks[earlier] = std::max(ranks[earlier], transfer + rank);
    });
  }
  return ranks;
}

}  // namespace tesela::simulator
