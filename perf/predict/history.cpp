#include "perf/predict/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "interfaces/io/fields.hpp"
#include "perf/predict/formats/formats.hpp"

namespace tesela::predict {
namespace {

/// Few histories say so, and schedulers kill a little early or late.
bool looks_killed(const Job& job) {
  const double time = job.outcome.time;
  const double limit = job.request.limit;
  if (job.outcome.state == State::failed) return time >= 0.98 * limit;
  return job.outcome.state == State::ended && time >= 0.98 * limit && time <= 1.02 * limit + 60;
}

void complete_times(Job& job) {
  Outcome& outcome = job.outcome;
  if (outcome.state == State::waiting) outcome = {State::waiting};  // squeue guesses a start
  // Databases have 0, the start of 1970, for a job that never started.
  if (outcome.start < 86400 && job.request.submit > 1e8) outcome.start = unknown;
  if (outcome.is_over()) {
    outcome.time = either(outcome.time, outcome.end - outcome.start);
    outcome.start = either(outcome.start, outcome.end - outcome.time);
    if (looks_killed(job)) outcome.state = State::killed_at_limit;
  }
  job.request.submit = either(job.request.submit, outcome.start);
  // Where a row disagrees with itself, the later end is the one that leaks nothing.
  const double earliest_end = std::fmax(outcome.start, job.request.submit) + outcome.time;
  outcome.end = outcome.is_over() ? std::fmax(outcome.end, earliest_end) : unknown;
}

}  // namespace

void Tally::add(const std::string& reason, const std::string& example) {
  Entry& entry = entries_[reason];
  if (entry.count++ == 0) entry.first = io::printable(example.substr(0, 300));
}

std::size_t Tally::total() const {
  std::size_t sum = 0;
  for (const auto& [reason, entry] : entries_) sum += entry.count;
  return sum;
}

std::string Tally::text() const {
  std::string lines;
  for (const auto& [reason, entry] : entries_) {
    lines += fmt::format("\n  {:>6}  {} (first: {})", entry.count, reason, entry.first);
  }
  return lines;
}

void Intake::add(Job job, const Row& row) {
  std::vector<Job>& jobs = history_->jobs;
  complete_times(job);
  const Outcome& outcome = job.outcome;
  if (!history_->has_clock) {
    job.request.submit = static_cast<double>(jobs.size());
    if (outcome.is_over()) job.outcome.end = job.request.submit;
  } else if (!is_known(job.request.submit)) {
    if (outcome.is_over()) {
      skip("no time of submission, start or end", row);
      return;
    }
    job.request.submit = jobs.empty() ? 0 : jobs.back().request.submit;
  }
  if (job.id.empty()) job.id = std::to_string(jobs.size() + 1);
  if (!outcome.ran() && !is_queue_) {
    skip(!outcome.is_over()  ? "a job that has not ended"
         : outcome.time == 0 ? "a job that ran for no time"
                             : "a job with no run time",
         row);
  }
  text_->note_item(jobs.size(), job_quota);
  jobs.push_back(std::move(job));
}

void Intake::skip(const char* reason, const Row& row) const {
  history_->skipped.add(reason, row.place());
}

void Intake::skip_unreadable(const Row& row, const Error& fault) const {
  history_->skipped.add("an unreadable value", row.place() + ": " + fault.what());
}

History read_history(const Source& source) {
  History history;
  Text text(source.path);
  Intake intake(text, history, source.is_queue);
  if (io::trim(text.head().front()).starts_with('{')) {
    read_sweep_json(text, intake);
  } else if (is_pbs(text)) {
    read_pbs(text, intake);
  } else if (is_swf(text)) {
    read_swf(text, intake);
  } else {
    read_table(text, source, intake);
  }
  const bool is_table = history.format == "CSV" || history.format == "Slurm";
  const bool names_columns = std::ranges::any_of(
      source.columns, [](const auto& column) { return !column.first.starts_with("sample-"); });
  if (!is_table &&
      (names_columns || !source.join.empty() || (!source.is_queue && !source.parameters.empty()))) {
    throw Error(
        fmt::format("{} has the fixed fields of its format, {}: --column, --param and "
                    "--join do not apply",
                    source.path, history.format));
  }
  const auto submit = [](const Job& job) { return job.request.submit; };
  if (!std::ranges::is_sorted(history.jobs, {}, submit)) {
    std::ranges::stable_sort(history.jobs, {}, submit);
  }
  if (!source.is_queue &&
      std::ranges::none_of(history.jobs, [](const Job& job) { return job.outcome.ran(); })) {
    throw Error(source.path + " has no job that ran and ended" +
                (history.skipped.total() > 0 ? ". Rows skipped:" : "") + history.skipped.text());
  }
  if (!source.power.empty()) join_power(source, history);
  return history;
}

}  // namespace tesela::predict
