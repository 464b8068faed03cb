#include "runtime/environment.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string>

#include "runtime/patterns.hpp"

namespace tesela::runtime {
namespace {

/// Empty if it is unset, or is "auto", as the commands print it.
std::string value_of(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || strcasecmp(value, "auto") == 0 ? "" : value;
}

[[noreturn]] void refuse(const char* name, const char* expected) {
  throw Error(std::string(name) + " is \"" + value_of(name) + "\", but must be " + expected);
}

/// The groups of `pattern` in a variable's value, or none if it is unset or empty.
std::vector<std::string> parse(const char* name, const char* pattern, const char* expected) {
  if (value_of(name).empty()) return {};
  std::vector<std::string> groups = match_groups(value_of(name), pattern);
  if (groups.empty()) refuse(name, expected);
  return groups;
}

std::optional<int> count(const char* name) {
  const auto groups = parse(name, R"(\s*(\d{1,9})\s*)", "a whole number");
  return groups.empty() ? std::nullopt : std::optional(std::stoi(groups[0]));
}

std::optional<bool> choice(const char* name) {
  const auto groups = parse(name, R"(\s*([01])\s*)", "0 or 1");
  return groups.empty() ? std::nullopt : std::optional(groups[0] == "1");
}

std::optional<std::size_t> size(const char* name) {
  if (value_of(name).empty()) return {};
  const std::optional<double> bytes = bytes_in(value_of(name));
  if (!bytes) refuse(name, size_examples);
  return static_cast<std::size_t>(std::min(*bytes, largest_size));
}

std::optional<TileShape> shape(const char* name) {
  const auto groups = parse(name, R"(\s*([1-9]\d{0,8})(?:x([1-9]\d{0,8}))?\s*)",
                            "a size such as 256, or a height and a width such as 4096x512");
  if (groups.empty()) return {};
  return TileShape{std::stol(groups[0]), std::stol(groups[groups[1].empty() ? 0 : 1])};
}

/// A launcher's variable. Slurm writes such things as "4(x2),3", whose first number will do.
std::optional<int> leading_number(const char* name) {
  const std::string value = value_of(name);
  int number = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), number).ec != std::errc())
    return {};
  return number;
}

}  // namespace

Settings settings_from_environment() {
  return {count("TESELA_THREADS"), count("TESELA_GPUS"),         size("TESELA_GPU_MEMORY"),
          shape("TESELA_TILE"),    count("TESELA_DIRECT_BELOW"), choice("TESELA_MIXED_PRECISION")};
}

std::optional<int> rank_from_environment() {
  for (const char* const name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const std::optional<int> rank = leading_number(name)) return rank;
  }
  return leading_number("SLURM_STEP_NUM_TASKS") > 1 ? leading_number("SLURM_PROCID") : std::nullopt;
}

// A communicator would not do: it may hold only some of the ranks on the host.
Neighbours neighbours_from_environment() {
  constexpr const char* launchers[][2] = {
      {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
      {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
      {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
      {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
      {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}};
  for (const auto& [position_name, count_name] : launchers) {
    const std::optional<int> position = leading_number(position_name);
    const std::optional<int> total = leading_number(count_name);
    if (position && total && *position >= 0 && *position < std::numeric_limits<int>::max())
      return {*position, std::max(*total, *position + 1),
              std::getenv("SLURM_GPUS_PER_TASK") != nullptr};
  }
  return {};
}

}  // namespace tesela::runtime
