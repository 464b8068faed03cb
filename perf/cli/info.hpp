#pragma once

// `tesela info`

#include "perf/cli/ranks.hpp"

namespace tesela::cli {

struct InfoOptions {};

/// Collective.
void run_info(const Ranks& ranks, bool json);

}  // namespace tesela::cli
