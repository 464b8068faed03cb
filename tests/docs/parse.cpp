// Takes the arguments of `tesela`, and only parses them.

#include <cstdio>

#include "perf/cli/arguments.hpp"

int main(int count, char** words) try {
  const tesela::cli::Arguments arguments = tesela::cli::parse_arguments(count, words);
  const auto* notice = std::get_if<tesela::cli::Notice>(&arguments.command);
  if (notice == nullptr || !notice->is_error) return 0;
  std::fputs(notice->text.c_str(), stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
