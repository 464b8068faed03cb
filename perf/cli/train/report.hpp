#pragma once

// What a training came to: as tables, and as text, JSON and a page.

#include <algorithm>

#include "perf/learn/comparison.hpp"

namespace tesela::cli {

struct Training {
  std::string recipe;
  int imitation_rounds = 0;
  bool is_held_out = false;  ///< or else the comparison is on the graphs that were trained on
  std::vector<learn::Run> runs;
  learn::Comparison comparison;

  /// By validation, so that the held-out cases decide nothing.
  [[nodiscard]] const learn::Run& best() const {
    return *std::ranges::min_element(
        runs, {}, [](const learn::Run& run) { return run.curve.back().validation; });
  }
};

std::string training_text(const Training& training);
std::string training_json(const Training& training);
std::string training_page(const Training& training);

}  // namespace tesela::cli
