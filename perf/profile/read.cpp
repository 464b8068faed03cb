#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/json_limits.hpp"
#include "perf/profile/files.hpp"
#include "perf/profile/schema.hpp"

namespace tesela::profile {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_devices = 256;
constexpr std::size_t most_groups = 10'000;
constexpr Index most_nodes = 1'000'000;

/// `where` names the file and the way to a value in it.
void require(bool holds, const std::string& where, std::string_view complaint) {
  if (!holds) throw Error(fmt::format("{} {}", where, complaint));
}

void decode(const Json& json, const std::string& where, std::string& text) {
  require(json.is_string(), where, "must be text");
  text = json;
}

void decode(const Json& json, const std::string& where, bool& flag) {
  require(json.is_boolean(), where, "must be true or false");
  flag = json;
}

void decode(const Json& json, const std::string& where, double& number) {
  require(json.is_number() && json >= 0, where, "must be a number that is not negative");
  number = json;
}

void decode(const Json& json, const std::string& where, Index& count) {
  double number = 0;
  decode(json, where, number);
  require(number == std::floor(number) && number < 0x1p53, where, "must be a whole number");
  count = static_cast<Index>(number);
}

void decode(const Json& json, const std::string& where, Source& source) {
  const auto* found = std::find(std::begin(source_names), std::end(source_names), json);
  require(found != std::end(source_names), where,
          R"(must be "measured", "data sheet" or "imported")");
  source = static_cast<Source>(found - std::begin(source_names));
}

template <class Value>
bool is_zero_or_empty(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) return value == Value{};
  if constexpr (requires { value.empty(); }) return value.empty();
  return false;
}

template <class Value>
void decode(const Json& json, const std::string& where, Value& value) {
  if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) decode(json, where, value.emplace());
  } else if constexpr (requires { value.begin(); }) {
    require(json.is_array(), where, "must be a list");
    for (const Json& row : json) {
      const std::string position = fmt::format("{}/{}", where, value.size());
      decode(row, position, value.emplace_back());
    }
  } else {
    require(json.is_object(), where, "must be an object");
    std::set<std::string> known;
    fields(value, [&](const char* key, auto& /*field*/, Need) { known.insert(key); });
    // People edit these files, and a misspelt field must not pass for an absent one.
    for (const auto& item : json.items()) {
      require(known.contains(item.key()), where, "has the unknown field " + io::quote(item.key()));
    }
    fields(value, [&](const char* key, auto& field, Need need) {
      const std::string inner = where + '/' + key;
      require(need == Need::optional || json.contains(key), inner, "is missing");
      if (!json.contains(key)) return;
      decode(json[key], inner, field);
      require(need != Need::positive || !is_zero_or_empty(field), inner, "cannot be 0 or empty");
    });
  }
}

Json load(const std::string& path) {
  const std::string text = io::read_json_text(path, "a profile or a cluster");
  try {
    return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error(fmt::format("{}: {:.200}", path, message.substr(message.find(' ') + 1)));
  }
}

bool has_format(const Json& json, const char* format) {
  return json.contains("format") && json["format"] == format;
}

template <class Record>
Record decode_file(Json json, const std::string& path, const char* format) {
  require(has_format(json, format), path, fmt::format(R"(lacks "format": "{}")", format));
  require(
      json["version"] == format_version, path,
      fmt::format(R"(lacks "version": {}, the only one that this Tesela reads)", format_version));
  json.erase("format");
  json.erase("version");
  Record record;
  decode(json, path + ": ", record);
  return record;
}

Profile decode_profile(Json json, const std::string& path) {
  auto profile = decode_file<Profile>(std::move(json), path, profile_format);
  require(profile.devices.size() <= most_devices, path,
          fmt::format("has more than {} devices", most_devices));
  std::set<std::string> names;
  const auto require_device = [&](const std::string& name) {
    require(names.contains(name), path, "names the undeclared device " + io::quote(name));
  };
  for (const Device& device : profile.devices) {
    // Only an earlier one, so that no chain is a cycle.
    if (!device.same_as.empty()) require_device(device.same_as);
    require(names.insert(device.name).second, path, "has two devices " + io::quote(device.name));
  }
  for (const KernelTime& time : profile.kernels) require_device(time.device);
  for (const Overhead& overhead : profile.overheads) require_device(overhead.device);
  for (const Power& power : profile.power) require_device(power.device);
  names.insert({"rank", "node"});
  for (const Link& link : profile.links) {
    require_device(link.from);
    require_device(link.to);
  }
  return profile;
}

std::optional<Network> network_of(const Profile& profile) {
  for (const Link& link : profile.links) {
    if (link.to == "node" && !link.duplex) return {{link.latency, link.bandwidth, link.source}};
  }
  return {};
}

}  // namespace

Profile read_profile(const std::filesystem::path& path) { return decode_profile(load(path), path); }

Cluster read_cluster(const std::filesystem::path& path) {
  Json json = load(path);
  if (has_format(json, profile_format)) {
    const Profile profile = decode_profile(std::move(json), path);
    return {profile.name, {{profile, 1}}, {}};
  }
  require(has_format(json, cluster_format), path,
          fmt::format(R"(lacks "format": "{}" or "{}")", profile_format, cluster_format));
  const auto file = decode_file<ClusterFile>(std::move(json), path, cluster_format);
  Cluster cluster{file.name.empty() ? path.stem().string() : file.name, {}, file.network};
  require(file.nodes.size() <= most_groups, path,
          fmt::format("lists more than {} profiles: give like nodes a count", most_groups));
  Index count = 0;
  for (const ClusterFile::Nodes& nodes : file.nodes) {
    count += nodes.count;
    require(count <= most_nodes, path, fmt::format("has more than {} nodes", most_nodes));
    const Profile profile = read_profile(find_file(nodes.profile, path.parent_path()));
    if (!cluster.network) cluster.network = network_of(profile);
    cluster.nodes.push_back({profile, nodes.count});
  }
  require(count == 1 || cluster.network.has_value(), path,
          R"(needs a "network", since no profile of its nodes has one)");
  return cluster;
}

}  // namespace tesela::profile
