#pragma once

#include <string>
#include <vector>

namespace tesela::bench {

/// A command as exec takes it: pointers into its words, and a null one.
inline std::vector<char*> argv_of(std::vector<std::string>& command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t k = 0; k < command.size(); ++k) words[k] = command[k].data();
  return words;
}

}  // namespace tesela::bench
