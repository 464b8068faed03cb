#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "perf/predict/job.hpp"

namespace tesela::predict {

/// Of dates such as 1/2/2024.
enum class DateOrder { unstated, day_first, month_first };

struct Column {
  std::string name;
  std::string unit;
};

/// Where a history is, and how to read it.
struct Source {
  std::string path;
  std::string join;                       ///< a table with more columns for the same jobs
  std::string power;                      ///< a table of samples
  std::map<std::string, Column> columns;  ///< by role
  std::vector<std::string> parameters;
  DateOrder dates = DateOrder::unstated;
  bool is_queue = false;  ///< then it need not have run times
};

/// Counts of rows by a reason, with the first of each.
class Tally {
public:
  struct Entry {
    std::size_t count = 0;
    std::string first;
  };

  void add(const std::string& reason, const std::string& example);
  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] std::size_t total() const;
  /// An indented line for each reason, each after a newline.
  [[nodiscard]] std::string text() const;

private:
  std::map<std::string, Entry> entries_;
};

struct History {
  std::string format;
  std::vector<std::string> parameters;
  /// In order of submission, with those that did not run or have not ended.
  std::vector<Job> jobs;
  bool has_clock = true;  ///< otherwise each job is taken to end before the next row's
  Tally skipped;          ///< rows that there is nothing to learn from
  Tally skipped_samples;
  Tally unmetered;  ///< jobs that the power samples do not cover
};

/// Reads sacct's or squeue's output, a PBS accounting log, SWF, CSV or a sweep, by its content.
History read_history(const Source& source);

/// Those of a history that is a sweep.
std::vector<std::string> sweep_parameters();

/// What `Source::columns` may name.
std::vector<std::string> role_names();

}  // namespace tesela::predict
