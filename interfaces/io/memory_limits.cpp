#include "interfaces/io/memory_limits.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace tesela::io {

double free_on_host() {
  std::ifstream file("/proc/meminfo");
  double kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> kibibytes) return kibibytes * 1024;
  }
  return unlimited;
}

double control_group_limit() {
  double limit = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version2 = line.starts_with("0::/");
    if (!version2 && line.find(":memory:/") == std::string::npos) continue;
    std::filesystem::path folder = version2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path(".") / line.substr(line.find('/') + 1)) {
      folder /= part;
      std::ifstream file(folder / (version2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; file >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

MemoryInUse memory_in_use() {
  MemoryInUse pages;
  std::ifstream("/proc/self/statm") >> pages.address_space >> pages.resident;
  return {pages.address_space * getpagesize(), pages.resident * getpagesize()};
}

}  // namespace tesela::io
