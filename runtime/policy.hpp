#pragma once

// The order in which workers take ready tasks. It is chosen each time that they start.

#include <array>
#include <cstdlib>
#include <string>

#include <tesela/types.hpp>

namespace tesela::runtime {

struct Policy {
  const char* name;
  bool by_priority = false;
  bool is_starpus = false;  ///< it ignores where a task was placed, so it cannot serve GPUs
};

/// The first is the default.
constexpr std::array policies{Policy{.name = "priority", .by_priority = true},
                              Policy{.name = "fifo"}, Policy{.name = "eager", .is_starpus = true},
                              Policy{.name = "lws", .is_starpus = true}};
constexpr const char* policy_variable = "TESELA_SCHEDULER";

inline std::string policy_names() {
  std::string names;
  for (const Policy& policy : policies)
    names += std::string(names.empty() ? "" : ", ") + policy.name;
  return names;
}

inline Policy policy_named(const std::string& name) {
  for (const Policy& policy : policies) {
    if (name == policy.name) return policy;
  }
  throw Error("there is no scheduler \"" + name + "\": " + policy_variable + " takes " +
              policy_names());
}

/// The environment's, or empty.
inline std::string policy_name() {
  const char* const name = std::getenv(policy_variable);
  return name != nullptr && name != std::string("auto") ? name : "";
}

inline Policy chosen_policy() {
  return policy_name().empty() ? policies.front() : policy_named(policy_name());
}

}  // namespace tesela::runtime
