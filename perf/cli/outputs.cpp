#include "perf/cli/outputs.hpp"

#include <filesystem>

#include "interfaces/io/output_file.hpp"

namespace tesela::cli {

std::FILE* check_outputs(std::vector<std::string> inputs, const std::vector<std::string>& outputs,
                         bool json) {
  std::vector<std::string> taken = std::move(inputs);
  std::FILE* stream = stdout;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    io::require_writable(path);
    if (io::takes_standard_output(path)) {
      if (json) throw UsageError("--json and a file cannot share standard output");
      if (stream == stderr) throw UsageError("two files cannot share standard output");
      stream = stderr;
    }
    // Writing to a pipe or a device replaces nothing.
    std::error_code absent;
    if (std::filesystem::is_other(path, absent)) continue;
    for (const std::string& other : taken) {
      if (other == path || std::filesystem::equivalent(other, path, absent))
        throw UsageError(path + " would be written over another file of this command");
    }
    taken.push_back(path);
  }
  return stream;
}

}  // namespace tesela::cli
