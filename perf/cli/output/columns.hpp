#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

namespace tesela::cli {

/// Rows of equal length as lines of text, with the first column flush left and the others right.
inline std::string columns(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t widest = 100;  // a longer cell shifts only its own row
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::clamp(row[k].size(), widths[k], widest);
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t k = 1; k < row.size(); ++k) text += fmt::format("  {:>{}}", row[k], widths[k]);
    text += '\n';
  }
  return text;
}

}  // namespace tesela::cli
