#pragma once

#include <string>
#include <vector>

#include "perf/bench/bench.hpp"

namespace tesela::cli {

/// For each routine and kind of operand, charts of the rate and the speedup along the axis that
/// the sweep varies: the order, or else the one with the most values. Empty if none varies.
std::string chart_panels(const std::vector<bench::Point>& points);

/// An SVG file with all of Tesela's speedups along that axis or, with no peer, its rates.
std::string summary_chart(const std::vector<bench::Point>& points);

}  // namespace tesela::cli
