// Histories with a header: sacct's and squeue's output, and any CSV.

#include <algorithm>
#include <unordered_map>

#include "interfaces/io/fields.hpp"
#include "perf/predict/formats/columns.hpp"
#include "perf/predict/formats/formats.hpp"

namespace tesela::predict {
namespace {

/// The position of a parameter that a queue does not list.
constexpr std::size_t absent = SIZE_MAX;

/// A spreadsheet may have written 12 as 12.0.
std::string_view bare_id(std::string_view id) {
  return id.ends_with(".0") ? id.substr(0, id.size() - 2) : id;
}

/// A second table, whose columns follow those of the first.
class Join {
public:
  Join(const Source& source, Tally& skipped) {
    if (source.join.empty()) return;
    Text text(source.join);
    Table table(text);
    header_ = table.header();
    const Columns key(header_, table.delimiter(), source, source.join, Role::id, Role::id);
    key.require(Role::id);
    for (Row row; table.next(row, skipped);) {
      const std::string id(bare_id(key.text(row, Role::id)));
      // One string a row takes a third of the memory of one a cell.
      std::string packed;
      for (std::string& cell : row.cells) {
        std::erase(cell, '\0');
        packed.append(cell).push_back('\0');
      }
      if (id.empty() || !rows_.emplace(id, std::move(packed)).second) {
        skipped.add("a joined row with no id of its own", row.place());
      } else {
        text.note_item(rows_.size() - 1, job_quota);
      }
    }
  }

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// With blanks if it has no row for the job.
  void extend(Row& row, std::string_view id) {
    const std::size_t width = row.cells.size() + header_.size();
    if (const auto found = rows_.find(std::string(bare_id(id))); found != rows_.end()) {
      for (const char* cell = found->second.c_str(); row.cells.size() < width;) {
        cell += row.cells.emplace_back(cell).size() + 1;
      }
      ++matches_;
    }
    row.cells.resize(width);
  }

  [[nodiscard]] bool is_unused() const { return !header_.empty() && matches_ == 0; }

private:
  std::vector<std::string> header_;
  std::unordered_map<std::string, std::string> rows_;
  std::size_t matches_ = 0;
};

/// Outside sacct's own output, 12.0 is a step only if it follows job 12.
bool is_step(std::string_view id, std::string_view last_job, bool is_slurm) {
  const std::size_t dot = id.rfind('.');
  if (dot == std::string_view::npos) return false;
  const std::string step = io::lower_case(id.substr(dot + 1));
  return id.substr(0, dot) == bare_id(last_job) || step == "batch" || step == "extern" ||
         step == "interactive" ||
         (is_slurm && id.find_first_not_of("0123456789_+.") == std::string_view::npos);
}

/// Older versions of sacct give memory for each node or processor, as in 4Gn and 500Mc.
double memory_holders(const std::string& memory, const Request& request) {
  if (memory.ends_with('n')) return either(request.nodes, 1);
  return memory.ends_with('c') ? either(request.processors, 1) : 1;
}

Job job_in(const Row& row, Columns& columns, const std::vector<std::size_t>& parameters,
           const Source& source) {
  const auto text = [&](Role role) { return columns.text(row, role); };
  const auto value = [&](Role role) { return columns.value(row, role); };
  Job job{text(Role::id),
          {text(Role::user),
           text(Role::name),
           text(Role::queue),
           text(Role::account),
           value(Role::submit),
           value(Role::limit),
           value(Role::nodes),
           value(Role::processors),
           value(Role::gpus),
           value(Role::memory),
           {}},
          {read_state(text(Role::state)), value(Role::start), value(Role::end), value(Role::time),
           value(Role::energy)},
          source.is_queue ? either(value(Role::priority), 0) : 0,
          source.power.empty() ? "" : text(Role::hosts)};
  job.request.memory *= memory_holders(io::lower_case(text(Role::memory)), job.request);
  job.request.parameters.reserve(parameters.size());
  for (const std::size_t position : parameters) {
    job.request.parameters.push_back(
        encode_parameter(position == absent ? "" : row.cells[position]));
  }
  Outcome& outcome = job.outcome;
  const bool has_no_end = !is_known(outcome.end) && (columns.has(Role::end) || source.is_queue);
  const bool goes_on =
      source.is_queue || !is_known(outcome.time) || plain(text(Role::end)) == "unknown";
  // In a history it is a run that was cut off, and in a queue the job that waits for its next.
  if (source.is_queue && has_no_end && is_requeued(text(Role::state)))
    outcome.state = State::waiting;
  if (outcome.state == State::ended && has_no_end && goes_on) {
    outcome.state = is_known(outcome.start) || outcome.time > 0 ? State::running : State::waiting;
  }
  return job;
}

/// Days since 1900 would pass for seconds, and put all jobs in the same minute.
void refuse_day_numbers(const History& history, const Source& source) {
  for (const char* role : {"submit", "start"}) {
    if (source.columns.contains(role) && !source.columns.at(role).unit.empty()) return;
  }
  const auto is_day = [](const Job& job) {
    return job.request.submit > 30'000 && job.request.submit < 60'000;
  };
  if (history.jobs.empty() || !std::ranges::all_of(history.jobs, is_day)) return;
  throw Error(source.path + " has dates that look like a spreadsheet's day numbers: save them " +
              "as dates, or give each a unit, as in --column submit=NAME:days or NAME:s");
}

}  // namespace

void read_table(Text& text, const Source& source, Intake& intake) {
  History& history = intake.history();
  Table table(text);
  if (is_sweep(table.header())) {
    read_sweep(table, intake);
    return;
  }
  const bool is_slurm = table.delimiter() == '|';
  history.format = is_slurm ? "Slurm" : "CSV";
  Join join(source, history.skipped);
  const Columns key(table.header(), table.delimiter(), source, source.path, Role::id, Role::id);
  if (!source.join.empty()) key.require(Role::id);
  std::vector<std::string> header = table.header();
  header.insert(header.end(), join.header().begin(), join.header().end());
  Columns columns(header, table.delimiter(), source, source.path, Role::id, Role::hosts);
  if (!source.is_queue && !(columns.has(Role::start) && columns.has(Role::end))) {
    columns.require(Role::time);
  }
  if (!source.power.empty()) columns.require(Role::hosts);
  history.has_clock =
      columns.has(Role::submit) || columns.has(Role::start) || columns.has(Role::end);
  history.parameters = source.parameters;
  std::vector<std::size_t> parameters;
  parameters.reserve(source.parameters.size());
  for (const std::string& name : source.parameters) {
    parameters.push_back(source.is_queue && !columns.has(name) ? absent
                                                               : columns.input_named(name));
  }

  std::string id;  // of the latest job
  for (Row row; table.next(row, history.skipped);) {
    if (is_step(key.text(row, Role::id), id, is_slurm)) {
      intake.skip("a step of a job", row);
      continue;
    }
    id = key.text(row, Role::id);
    join.extend(row, id);
    try {
      Job job = job_in(row, columns, parameters, source);
      if (!source.is_queue || job.outcome.is_over() || id.find("_[") == std::string::npos) {
        intake.add(std::move(job), row);
        continue;
      }
      for (const std::string& task : expand_names(id)) {
        job.id = task;
        intake.add(job, row);
      }
    } catch (const BadValue& fault) {
      intake.skip_unreadable(row, fault);
    }
  }
  if (join.is_unused()) throw Error(source.join + " has no id that " + source.path + " has");
  refuse_day_numbers(history, source);
}

}  // namespace tesela::predict
