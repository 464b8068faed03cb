#include "perf/cli/report.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "interfaces/io/fields.hpp"

namespace tesela::cli {

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("{:<16}{}\n", label, text);
}

void print_text(const std::string& text, std::FILE* stream) {
  // A name from a file must not steer the terminal.
  if (std::fputs(io::printable(text, "\n\t").c_str(), stream) == EOF ||
      std::fflush(stream) == EOF) {
    throw Error(fmt::format("cannot print the report: {}", std::strerror(errno)));
  }
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} us", seconds * 1e6);
}

std::string ratio_text(double ratio) {
  return ratio < 0.1 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.2f}", ratio);
}

}  // namespace tesela::cli
