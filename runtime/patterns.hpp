#pragma once

// Short values that users type, in the environment or on the command line.

#include <charconv>
#include <cmath>
#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

namespace tesela::runtime {

/// The groups of `pattern` from 1 on, in any letter case, or none if the word does not match it.
inline std::vector<std::string> match_groups(const std::string& word, const char* pattern) {
  constexpr std::size_t longest = 100;  // matching recurses for each letter
  std::smatch groups;
  if (word.size() > longest ||
      !std::regex_match(word, groups, std::regex(pattern, std::regex::icase)))
    return {};
  return {groups.begin() + 1, groups.end()};
}

/// If all of the word is one.
template <class Number>
std::optional<Number> number_in(const std::string& word) {
  Number number{};
  const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (status != std::errc() || end != word.data() + word.size()) return {};
  return number;
}

constexpr const char* size_examples = "a size such as 512M or 1.5G";
constexpr double largest_size = 1e18;

/// In a size whose suffixes are powers of 1024.
inline std::optional<double> bytes_in(const std::string& word) {
  const auto groups = match_groups(word, R"(\s*([\d.]+)\s*(?:([KMGT])i?)?B?\s*)");
  const std::optional<double> amount = groups.empty() ? std::nullopt : number_in<double>(groups[0]);
  if (!amount || groups[1].empty()) return amount;
  return *amount * std::pow(1024, std::string_view("kKmMgGtT").find(groups[1]) / 2 + 1);
}

}  // namespace tesela::runtime
