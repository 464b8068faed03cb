#pragma once

#include <string>
#include <variant>

#include "perf/cli/bench/cg.hpp"
#include "perf/cli/bench/run.hpp"
#include "perf/cli/info.hpp"
#include "perf/cli/predict/commands.hpp"
#include "perf/cli/profile/profile.hpp"
#include "perf/cli/simulate/commands.hpp"
#include "perf/cli/solve/solve.hpp"
#include "perf/cli/train/train.hpp"

namespace tesela::cli {

/// Help, the version or a usage error: what to print in place of running a command.
struct Notice {
  std::string text;
  bool is_error = false;
};

struct Arguments {
  std::variant<Notice, InfoOptions, SolveOptions, BenchOptions, CgBenchOptions, ProfileOptions,
               GraphOptions, SimulateOptions, ChooseOptions, TrainOptions, PredictOptions>
      command;
  bool json = false;
};

Arguments parse_arguments(int count, const char* const* words);

}  // namespace tesela::cli
