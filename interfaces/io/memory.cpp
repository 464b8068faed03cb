#include "interfaces/io/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include <tesela/types.hpp>

#include "interfaces/io/memory_limits.hpp"

namespace tesela::io {
namespace {

double address_space_left() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return std::max(static_cast<double>(limit.rlim_cur) - memory_in_use().address_space, 0.0);
}

void require(double needed, double available, std::string_view what) {
  constexpr double gibibyte = 1 << 30;
  if (needed <= available) return;
  throw Error(fmt::format("{} needs {:.1f} GiB of memory, and {:.1f} GiB is available", what,
                          needed / gibibyte, available / gibibyte));
}

}  // namespace

void require_memory(double bytes, std::string_view what, int processes) {
  require(bytes * processes, std::min(free_on_host(), control_group_limit()), what);
  require(bytes, address_space_left(), what);
}

}  // namespace tesela::io
