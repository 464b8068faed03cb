#pragma once

// `tesela train`

#include "perf/cli/simulate/commands.hpp"
#include "perf/learn/recipe.hpp"

namespace tesela::cli {

struct TrainOptions {
  learn::Recipe recipe;
  std::vector<std::string> variants;
  std::vector<Index> seeds{1};
  std::string from;
  SimulateOptions own;  ///< the user's graphs and machine, if any
  std::optional<int> held_out;
  std::string output;
  std::string report;
  std::string checkpoint;
  bool resume = false;
};

CLI::App* add_train(CLI::App& app, TrainOptions& options);

void run_train(const TrainOptions& options, bool json);

}  // namespace tesela::cli
