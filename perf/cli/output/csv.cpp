#include "perf/cli/output/csv.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

namespace tesela::cli {

std::string csv_text(const std::string& text) {
  // Spreadsheets may trim a field, or split it at a semicolon or a tab.
  const std::size_t sign = text.find_first_of("=+-@\t\r");
  const bool is_formula = sign != std::string::npos && sign == text.find_first_not_of(" \n");
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(is_formula ? "'" + text : text, '"', '"');
  return quoted.str();
}

std::string csv_line(const std::vector<std::string>& fields) {
  return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace tesela::cli
