#pragma once

// The values in the cells of a history. Each reader gives NaN for a blank, and throws BadValue.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tesela/types.hpp>

#include "perf/predict/history.hpp"

namespace tesela::predict {

/// It spoils one row, not the file.
class BadValue : public Error {
public:
  BadValue(std::string_view text, std::string_view expected);
  /// The same fault, in a column.
  BadValue(std::string_view column, const BadValue& fault);
};

/// Letters in lower case and digits only, so that "Job ID" and "job_id" are one name.
std::string plain(std::string_view name);
/// The parts between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// The same on every machine, and 0 for no text.
std::uint32_t hash_of(std::string_view text);

/// With a decimal point, or a comma that cannot be a mark of thousands.
double read_number(std::string_view text);
/// Not negative, and perhaps with K, M, G, T or P, in powers of `base`.
double read_amount(std::string_view text, double base);
/// MiB, which is also the unit of a bare number.
double read_memory(std::string_view text);
/// Seconds, from [D-]H:M:S, M:S, D-H[:M] or a number of `unit`.
double read_duration(std::string_view text, double unit);
/// The GPUs in a list of Slurm's resources: gpu:a100:2, or cpu=4,gres/gpu=2.
double read_gpus(std::string_view text);
State read_state(std::string_view text);
bool is_requeued(std::string_view state);
float encode_parameter(std::string_view text);
/// The names in n[01-03,7],m5 (Slurm), a/0*4+b/0*4 (PBS) or 48*a:48*b (LSF).
std::vector<std::string> expand_names(std::string_view list);

/// Reads the moments of one file, as seconds since 1970. One with no zone is in local time.
class Calendar {
public:
  explicit Calendar(DateOrder order) : order_(order) {}

  /// A bare number counts `unit` seconds. Throws Error if the day and month cannot be told apart.
  double read(std::string_view text, double unit = 1);

private:
  double local_offset(double wall_clock);

  DateOrder order_;
  double cached_hour_ = unknown;
  double cached_offset_ = 0;
};

}  // namespace tesela::predict
