#pragma once

#include <string>
#include <vector>

#include "perf/cli/ranks.hpp"
#include "perf/profile/profile.hpp"

namespace CLI {
class App;
}

namespace tesela::cli {

struct ProfileOptions {
  std::string output;  ///< a file or a folder; if empty, the folder of profiles
  std::string name;
  double seconds = 50;
  bool network = false;             ///< add only MPI's figures to an existing profile
  std::vector<std::string> models;  ///< StarPU's, to import in place of measuring
  std::string show;
  bool list = false;
};

CLI::App* add_profile(CLI::App& app, ProfileOptions& options);

/// If a part of the measurement fails, it stores and prints the rest, and then throws. Collective.
void run_profile(const ProfileOptions& options, const Ranks& ranks, bool json);

/// The main figures, for people.
std::string profile_text(const profile::Profile& found);
std::string cluster_text(const profile::Cluster& cluster);

}  // namespace tesela::cli
