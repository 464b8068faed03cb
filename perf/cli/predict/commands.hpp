#pragma once

// `tesela predict fit`, `job`, `queue` and `evaluate`.

#include <map>
#include <string>

#include "perf/cli/predict/submission.hpp"
#include "perf/predict/history.hpp"

namespace tesela::cli {

struct PredictOptions {
  enum class Action { fit, job, queue, evaluate };

  Action action = Action::fit;
  predict::Source source;
  std::string model;
  std::string output;
  std::string script;
  Submission submission;
  std::map<std::string, std::string> parameters;
  int nodes = 0;
  int processors = 0;
  std::string at;
};

CLI::App* add_predict(CLI::App& app, PredictOptions& options, bool& json);

/// Returns what it has to print.
std::string run_predict(const PredictOptions& options, bool json);

}  // namespace tesela::cli
