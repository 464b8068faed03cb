#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "perf/cli/profile/profile.hpp"
#include "perf/profile/schema.hpp"

namespace tesela::cli {
namespace {

using profile::KernelTime;
using profile::Profile;

/// Nothing for a measured figure.
std::string mark(profile::Source source) {
  if (source == profile::Source::measured) return "";
  return fmt::format(" ({})", profile::source_names[static_cast<int>(source)]);
}

std::string speed(double latency, double bandwidth, profile::Source source) {
  return fmt::format("{:8.2f} GB/s {:8.2f} us{}\n", bandwidth / 1e9, latency * 1e6, mark(source));
}

/// The best rate of each kernel and type, with the most workers busy.
std::string kernel_table(const Profile& found, const std::string& device) {
  Index busy = 0;
  for (const KernelTime& time : found.kernels) {
    if (time.device == device) busy = std::max(busy, time.busy);
  }
  std::map<std::string, std::map<std::string, double>> best;
  std::set<std::string> types;
  for (const KernelTime& time : found.kernels) {
    if (time.device != device || time.busy != busy || time.kernel == "laswp") continue;
    if (time.flops == 0) continue;
    const std::string precision = time.precision == "full" ? "" : ", " + time.precision;
    double& rate = best[time.kernel + precision + mark(time.source)][time.type];
    rate = std::max(rate, time.flops / time.seconds / 1e9);
    types.insert(time.type);
  }
  if (best.empty()) return "";
  std::string text = fmt::format("  {:<30}", fmt::format("GFLOP/s a worker, {} busy", busy));
  for (const std::string& type : types) text += fmt::format("{:>10}", type);
  for (const auto& [kernel, rates] : best) {
    text += fmt::format("\n    {:<28}", kernel);
    for (const std::string& type : types) {
      text += rates.contains(type) ? fmt::format("{:10.1f}", rates.at(type))
                                   : fmt::format("{:>10}", '-');
    }
  }
  return text + '\n';
}

std::string device_text(const Profile& found, const profile::Device& device) {
  std::string text = fmt::format("{}: {} x {}", device.name, device.workers,
                                 device.model.empty() ? "unknown model" : device.model);
  text += device.same_as.empty() ? "\n" : fmt::format(", the same as {}\n", device.same_as);
  text += kernel_table(found, device.name);
  for (const profile::Overhead& overhead : found.overheads) {
    if (overhead.device != device.name) continue;
    text += fmt::format("  {:<30}{:10.1f} us{}\n", "runtime, per " + overhead.per,
                        overhead.seconds * 1e6, mark(overhead.source));
  }
  for (const profile::Power& power : found.power) {
    if (power.device != device.name) continue;
    text += fmt::format("  {:<30}{}\n", fmt::format("power, {}, {} busy", power.load, power.busy),
                        power.watts ? fmt::format("{:10.1f} W{}", *power.watts, mark(power.source))
                                    : fmt::format("{:>10}", "unknown"));
  }
  return text;
}

}  // namespace

std::string profile_text(const Profile& found) {
  std::string text = found.name + '\n';
  for (const profile::Device& device : found.devices) text += device_text(found, device);
  if (!found.links.empty()) text += "links:\n";
  for (const profile::Link& link : found.links) {
    const std::string way =
        fmt::format("{} to {}, {}{}", link.from, link.to, link.mode, link.duplex ? ", duplex" : "");
    text += fmt::format("  {:<32}{}", way, speed(link.latency, link.bandwidth, link.source));
  }
  text += fmt::format("{} kernel times, {} loop rates", found.kernels.size(), found.loops.size());
  if (found.skipped > 0)
    text += fmt::format("; {} skipped for lack of time or memory", found.skipped);
  return text + '\n';
}

std::string cluster_text(const profile::Cluster& cluster) {
  if (!cluster.network) return profile_text(cluster.nodes.at(0).profile);
  const profile::Network& network = *cluster.network;
  std::string text = fmt::format("{}\nnetwork: {}", cluster.name,
                                 speed(network.latency, network.bandwidth, network.source));
  for (const auto& [found, count] : cluster.nodes) {
    text += fmt::format("\n{} of {}", count, profile_text(found));
  }
  return text;
}

}  // namespace tesela::cli
