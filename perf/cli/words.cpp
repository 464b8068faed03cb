#include "perf/cli/words.hpp"

#include <fmt/core.h>

#include <limits>

#include "runtime/patterns.hpp"

namespace tesela::cli {
namespace {

using runtime::match_groups;
using runtime::number_in;

constexpr const char* rows_by_columns = R"((\d+)x(\d+))";

}  // namespace

int read_count(const std::string& word, int least) {
  if (const auto count = number_in<int>(word); count && *count >= least) return *count;
  throw Error(fmt::format("\"{}\" is not a whole number from {} to 2147483647", word, least));
}

std::vector<Index> read_counts(const std::string& word, int least) {
  if (word.find(':') == std::string::npos) return {read_count(word, least)};
  const auto parts = match_groups(word, R"((\d+):(\d+)(?::(x?)(\d+))?)");
  if (parts.empty())
    throw Error('"' + word + "\" is not a range such as 1:4, 1000:4000:500 or 256:4096:x2");
  const bool multiplies = !parts[2].empty();
  const Index first = read_count(parts[0], multiplies ? 1 : least);
  const Index last = read_count(parts[1], least);
  const Index step = parts[3].empty() ? 1 : read_count(parts[3], multiplies ? 2 : 1);
  if (last < first) throw Error('"' + word + "\" ends before it starts");
  constexpr std::size_t most = 1000;
  std::vector<Index> counts;
  for (Index count = first; count <= last; count = multiplies ? count * step : count + step) {
    if (counts.size() == most)
      throw Error(fmt::format("\"{}\" has over {} values: give it a step", word, most));
    counts.push_back(count);
  }
  return counts;
}

double read_number(const std::string& word, double least, double most) {
  const auto number = number_in<double>(word);
  if (number && *number >= least && *number <= most) return *number;
  throw Error(fmt::format("\"{}\" is not a number from {:g} to {:g}", word, least, most));
}

bench::GridShape read_grid(const std::string& word) {
  const auto sides = match_groups(word, rows_by_columns);
  if (sides.empty()) throw Error('"' + word + "\" is not a grid such as 2x3");
  const bench::GridShape grid{read_count(sides[0], 1), read_count(sides[1], 1)};
  if (grid.rows > std::numeric_limits<int>::max() / grid.cols)
    throw Error('"' + word + "\" has too many ranks");
  return grid;
}

std::vector<TileShape> read_tiles(const std::string& word) {
  if (const auto sides = match_groups(word, rows_by_columns); !sides.empty()) {
    return {{read_count(sides[0], 1), read_count(sides[1], 1)}};
  }
  std::vector<TileShape> tiles;
  for (const Index side : read_counts(word, 1)) tiles.push_back({side, side});
  return tiles;
}

std::size_t read_bytes(const std::string& word) {
  const double bytes = runtime::bytes_in(word).value_or(0);
  if (bytes < 1 || bytes > runtime::largest_size)
    throw Error('"' + word + "\" is not " + runtime::size_examples);
  return static_cast<std::size_t>(bytes);
}

}  // namespace tesela::cli
