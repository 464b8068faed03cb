#pragma once

// A job in the terms of sbatch, from options or from a script.

#include <map>
#include <string>

#include "perf/predict/job.hpp"

namespace CLI {
class App;
}

namespace tesela::cli {

/// By the options' long names.
struct Submission {
  std::map<std::string, std::string> words;
  std::map<std::string, double> amounts;
};

/// Those of sbatch's options that bear on a prediction.
void add_submission(CLI::App& command, Submission& job);
/// What `job` leaves out comes from the #SBATCH lines of the script, if there is one.
predict::Request requested_job(Submission job, const std::string& script_path);

}  // namespace tesela::cli
