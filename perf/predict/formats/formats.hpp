#pragma once

#include "perf/predict/formats/rows.hpp"
#include "perf/predict/history.hpp"

namespace tesela::predict {

constexpr io::Quota job_quota{"jobs", 50'000'000, 2 * sizeof(Job)};

/// Takes the jobs from a reader, and completes what their rows leave implicit.
class Intake {
public:
  Intake(Text& text, History& history, bool is_queue)
      : text_(&text), history_(&history), is_queue_(is_queue) {}

  [[nodiscard]] History& history() const { return *history_; }
  void add(Job job, const Row& row);
  void skip(const char* reason, const Row& row) const;
  void skip_unreadable(const Row& row, const Error& fault) const;

private:
  Text* text_;
  History* history_;
  bool is_queue_;
};

bool is_swf(const Text& text);
void read_swf(Text& text, Intake& intake);

bool is_pbs(const Text& text);
void read_pbs(Text& text, Intake& intake);

/// sacct's or squeue's output, any CSV, or a sweep's CSV.
void read_table(Text& text, const Source& source, Intake& intake);

bool is_sweep(const std::vector<std::string>& header);
void read_sweep(Table& table, Intake& intake);
void read_sweep_json(Text& text, Intake& intake);

/// Gives energies to the jobs that lack them, from the samples in `source.power`.
void join_power(const Source& source, History& history);

}  // namespace tesela::predict
