#pragma once

// A target gives any bytes to a reader, and puts to use what the reader accepts. It may throw Error
// and nothing else. It works in the current folder.

#include <random>
#include <string>
#include <vector>

namespace tesela::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string name;
  void (*read)(const std::string& bytes);
  Seeds (*seeds)();  ///< each is accepted
};

std::vector<Target> simulator_targets();
std::vector<Target> predict_targets();
std::vector<Target> all_targets();

/// With one change, which is often an extreme in place of a number.
std::string mutated(std::string bytes, std::mt19937& random);

/// Throws what is no Error, and so a finding.
void require(bool holds, const char* property);
/// Returns `name`.
std::string save(const std::string& name, const std::string& bytes);
/// The text of one of the files that the first release wrote.
std::string stored(const std::string& name);

}  // namespace tesela::fuzz
