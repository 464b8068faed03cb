#include "perf/simulator/machines/cluster.hpp"

#include <fmt/core.h>

#include <tesela/simulator/problem.hpp>

#include <algorithm>
#include <memory>

#include "perf/profile/files.hpp"
#include "perf/profile/tuning.hpp"
#include "perf/simulator/machines/kernel_times.hpp"
#include "runtime/polling.hpp"

namespace tesela::simulator {
namespace {

using profile::cpu_name;
using profile::Profile;

/// Both ends of a message notice it only at their next poll.
constexpr double polling_seconds = std::chrono::duration<double>(runtime::longest_nap).count();

struct Draw {
  double idle = 0;
  double each_worker = 0;
};

/// A device's watts, with about `busy` workers at work.
std::optional<Draw> draw_of(const Profile& profile, const std::string& device, Index busy) {
  const profile::Power* idle = nullptr;
  const profile::Power* loaded = nullptr;
  for (const profile::Power& row : profile.power) {
    if (row.device != device || !row.watts) continue;
    if (row.load == "idle") idle = &row;
    if (row.busy > 0 && (loaded == nullptr || loaded->busy < busy)) loaded = &row;
  }
  if (idle == nullptr || loaded == nullptr) return std::nullopt;
  const double floor = idle->watts.value_or(0);
  return Draw{floor, (loaded->watts.value_or(0) - floor) / static_cast<double>(loaded->busy)};
}

/// One node's profile, and how its devices are divided among ranks.
class SharedHost {
public:
  SharedHost(const Profile& profile, Id ranks, const Share& share)
      : profile_(profile), ranks_(ranks) {
    Index all_cores = 1;
    for (const profile::Device& device : profile.devices) {
      if (device.name == cpu_name) all_cores = std::min<Index>(device.workers, most_workers);
      if (device.name != cpu_name) gpus_.push_back(&device);
      models_[device.name] = model_of(device.same_as.empty() ? device.name : device.same_as);
    }
    cores_ = share.threads.value_or(all_cores / ranks);
    gpus_each_ = share.gpus.value_or(count(gpus_) / ranks);
    if (cores_ < 1 || Index{cores_} * ranks > all_cores || gpus_each_ < 0 ||
        Index{gpus_each_} * ranks > count(gpus_)) {
      throw Error(fmt::format(
          "{} has {} cores and {} GPUs: too few for {} x ({} cores and {} GPUs)", profile.name,
          all_cores, gpus_.size(), ranks, std::max(cores_, 1), gpus_each_));
    }
  }

  [[nodiscard]] Machine machine() const {
    const auto rates = [&](const std::string& device, Index busy) {
      const KernelTimes times(profile_, model_of(device), busy);
      // The planner needs a rate even for a device that was never timed.
      return Rates{std::max(times.rate("s"), 1.0), std::max(times.rate("d"), 1.0)};
    };
    Machine machine{
        cores_, rates(cpu_name, Index{cores_} * ranks_), "", {}, profile::tuning_of(profile_)};
    for (Id position = 0; position < gpus_each_; ++position) {
      const profile::Device& gpu = *gpus_[position];
      const Index bytes = gpu.memory_bytes > 0 ? gpu.memory_bytes : Index{1} << 40;
      machine.gpus.push_back(
          {position, gpu.model, static_cast<std::size_t>(bytes), rates(gpu.name, 1)});
    }
    return machine;
  }

  /// Adds its devices to the platform, and returns a node for each rank. `nearby` is the share of a
  /// rank's messages that come from its own host.
  std::vector<Node> add_to(Platform& platform, double nearby) const {
    Device core = device(cpu_name, Index{cores_} * ranks_);
    const Link copy = link("rank", "rank").value_or(Link());
    core.time = [kernels = core.time, copy, nearby](const Kind& kind) {
      // Its bytes count both ends.
      return kind.kernel == "message" ? nearby * (polling_seconds + copy.time(kind.bytes / 2))
                                      : kernels(kind);
    };
    std::vector<Node> nodes(ranks_, {.cores = cores_, .core_device = count(platform.devices)});
    platform.devices.push_back(core);
    std::map<std::pair<std::string, Index>, Id> models;
    for (Id position = 0; position < gpus_each_ * ranks_; ++position) {
      const profile::Device& gpu = *gpus_[position];
      const std::string model = model_of(gpu.name);
      const auto [found, is_new] =
          models.try_emplace({model, gpu.memory_bytes}, count(platform.devices));
      if (is_new) {
        Device& added = platform.devices.emplace_back(device(model, 1));
        added.is_gpu = true;
        if (gpu.memory_bytes > 0) added.memory_bytes = static_cast<double>(gpu.memory_bytes);
      }
      Node& node = nodes[position / gpus_each_];
      node.gpus.push_back({found->second, link(cpu_name, gpu.name).value_or(Link()),
                           link(gpu.name, cpu_name).value_or(Link())});
      if (position > 0) node.peer = link(gpus_[0]->name, gpus_[1]->name);
    }
    return nodes;
  }

  [[nodiscard]] double overhead(const std::string& device, const std::string& per) const {
    for (const profile::Overhead& row : profile_.overheads) {
      if (row.device == device && row.per == per) return row.seconds;
    }
    return 0;
  }

private:
  /// The device whose figures stand for this one's.
  [[nodiscard]] std::string model_of(const std::string& name) const {
    const auto found = models_.find(name);
    return found == models_.end() ? name : found->second;
  }

  [[nodiscard]] Device device(const std::string& name, Index busy) const {
    Device made;
    made.time = [times = std::make_shared<KernelTimes>(profile_, name, busy)](const Kind& kind) {
      return (*times)(kind);
    };
    // The timed task had three operands. Half of its time is put down to them.
    made.task_overhead = overhead(name, "task") / 2;
    made.access_overhead = overhead(name, "task") / 6;
    if (const std::optional<Draw> draw = draw_of(profile_, name, busy)) {
      made.idle_watts = draw->idle / static_cast<double>(busy);
      made.busy_watts = *made.idle_watts + draw->each_worker;
    }
    return made;
  }

  /// Tesela stages pageable memory, so that bandwidth counts. Its latency is a whole call's.
  [[nodiscard]] std::optional<Link> link(const std::string& from, const std::string& to) const {
    const auto order = [&](const profile::Link& row) {
      return std::tuple(row.mode == "staged", row.mode == "pinned",
                        row.from == from && row.to == to);
    };
    const bool between_gpus = from != cpu_name && to != cpu_name;
    const profile::Link* best = nullptr;
    double latency = never;
    for (const profile::Link& row : profile_.links) {
      const bool matches =
          between_gpus ? row.from == from && row.to == to
                       : model_of(row.from) == model_of(from) && model_of(row.to) == model_of(to);
      if (!matches || row.duplex || row.mode == "through host") continue;
      if (best == nullptr || order(row) > order(*best)) best = &row;
      latency = std::min(latency, row.latency);
    }
    return best ? std::optional(Link{latency, best->bandwidth}) : std::nullopt;
  }

  const Profile& profile_;
  Id ranks_;
  Id cores_ = 0;
  Id gpus_each_ = 0;
  std::vector<const profile::Device*> gpus_;
  std::map<std::string, std::string> models_;
};

Id ranks_per_node(const profile::Cluster& cluster, Id ranks) {
  return static_cast<Id>((ranks - 1) / node_count(cluster) + 1);
}

}  // namespace

Host describe_host(const Profile& profile) {
  Host host;
  for (const profile::Device& device : profile.devices) {
    if (device.name != cpu_name) continue;
    if (device.memory_bytes > 0) host.memory_bytes = static_cast<double>(device.memory_bytes);
    if (const std::optional<Draw> draw = draw_of(profile, cpu_name, device.workers)) {
      host.idle_watts = draw->idle;
      host.busy_watts = draw->each_worker;
    }
  }
  return host;
}

Index node_count(const profile::Cluster& cluster) {
  Index nodes = 0;
  for (const profile::Cluster::Nodes& group : cluster.nodes) nodes += group.count;
  return nodes;
}

Machine machine_of_rank(const profile::Cluster& cluster, Id ranks, const Share& share) {
  const Id each = ranks_per_node(cluster, ranks);
  Machine least = SharedHost(cluster.nodes[0].profile, each, share).machine();
  Index placed = cluster.nodes[0].count * each;
  for (std::size_t group = 1; placed < ranks; placed += cluster.nodes[group++].count * each) {
    const Machine other = SharedHost(cluster.nodes[group].profile, each, share).machine();
    least.cores = std::min(least.cores, other.cores);
    if (other.gpus.size() < least.gpus.size()) least.gpus = other.gpus;
  }
  return least;
}

Platform make_platform(const profile::Cluster& cluster, const TaskGraph& graph,
                       const Share& share) {
  const Id ranks = graph.ranks();
  const Id each = ranks_per_node(cluster, ranks);
  const Index wanted = ranks > 1 ? ranks : node_count(cluster);
  Platform platform{.name = cluster.name};
  if (cluster.network) platform.network = {cluster.network->latency, cluster.network->bandwidth};
  if (cluster.network && graph.is_recorded()) platform.network.latency += polling_seconds;
  Id hosts = 0;
  for (const auto& [profile, nodes] : cluster.nodes) {
    if (count(platform.nodes) >= wanted) break;
    const SharedHost host(profile, each, share);
    const std::vector<Node> of_host =
        host.add_to(platform, each > 1 ? (each - 1.0) / (ranks - 1) : 0);
    for (Index i = 0; i < nodes && count(platform.nodes) < wanted; ++i, ++hosts) {
      for (const Node& node : of_host) platform.nodes.emplace_back(node).host = hosts;
    }
    if (!graph.is_recorded()) continue;
    const auto tiles = std::ranges::count(graph.data, 0, &Datum::home) / count(graph.jobs);
    platform.start_up = host.overhead(cpu_name, "call") +
                        static_cast<double>(tiles) * host.overhead(cpu_name, "tile");
  }
  return platform;
}

Platform read_platform(const std::string& name, const TaskGraph& graph, const Share& share) {
  return make_platform(profile::read_cluster(profile::find_file(name)), graph, share);
}

}  // namespace tesela::simulator
