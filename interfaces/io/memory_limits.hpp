#pragma once

// In bytes, or `unlimited` where the system does not say.

#include <limits>

namespace tesela::io {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double free_on_host();

/// Containers and batch systems set their limit on this process's group or on one above it.
double control_group_limit();

/// What this process has taken, or zeros where the system does not say.
struct MemoryInUse {
  double address_space = 0;
  double resident = 0;
};
MemoryInUse memory_in_use();

}  // namespace tesela::io
