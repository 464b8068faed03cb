// The formats that are read a line at a time: STG, and StarPU's tasks.rec.

#include <fmt/core.h>

#include <tesela/simulator/problem.hpp>

#include <algorithm>
#include <map>

#include "interfaces/io/fields.hpp"
#include "perf/simulator/formats/draft.hpp"

namespace tesela::simulator {
namespace {

using io::trim;

constexpr std::string_view blanks = " \t\r";

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (; !text.empty(); text = trim(text.substr(words.back().size())))
    words.emplace_back(text.substr(0, text.find_first_of(blanks)));
  return words;
}

class RecordReader {
public:
  RecordReader(io::LineReader& reader, Draft& draft) : reader_(reader), draft_(draft) {}

  void read() {
    while (const auto line = reader_.next()) {
      const std::string_view text = trim(*line);
      if (text.find('\r') != std::string_view::npos) reader_.fail("lines must end in LF or CRLF");
      if (text.starts_with('#') || text.starts_with('%')) continue;
      const std::size_t colon = text.find(':');
      const std::string key = io::lower_case(trim(text.substr(0, colon)));
      if (colon != std::string_view::npos) {
        if (!fields_.emplace(key, trim(text.substr(colon + 1))).second && key == "jobid")
          reader_.fail("a blank line is missing between two records");
      } else if (!text.empty()) {
        reader_.fail("expected \"Key: value\", not " + io::quote(text));
      }
      // StarPU writes no blank line after this field.
      if (text.empty() || key == "enddependencies") end_record();
    }
    end_record();
    for (Task& task : draft_.graph.tasks) task.submitted = std::max(task.submitted - origin_, 0.0);
    draft_.graph.unit = "ms";
  }

private:
  void end_record() {
    if (!fields_.empty() && !fields_.contains("control")) add_task();
    fields_.clear();
  }

  double number(const char* key) {
    const auto field = fields_.find(io::lower_case(key));
    return field == fields_.end() ? 0 : draft_.number(field->second, key, fields_["jobid"]);
  }

  void add_task() {
    const std::string name = fields_["jobid"];
    if (name.empty()) reader_.fail("a record has no JobId");
    const bool timed = fields_.contains("starttime");
    if (timed != fields_.contains("endtime"))
      draft_.fail(fmt::format("task {} has only one of StartTime and EndTime", io::quote(name)));
    const Id id =
        draft_.add_timed_task(name, fields_["name"], number("EndTime") - number("StartTime"));
    Task& task = draft_.graph.tasks[id];
    task.priority = number("Priority");
    task.submitted = number("SubmitTime");
    task.rank = static_cast<Id>(std::clamp<double>(number("MPIRank"), 0, most_workers - 1));
    if (fields_.contains("submittime")) origin_ = std::min(origin_, task.submitted);
    for (const std::string& parent : words_of(fields_["dependson"])) draft_.add_edge(parent, name);

    const auto handles = words_of(fields_["handles"]);
    const auto modes = words_of(io::lower_case(fields_["modes"]));
    const auto sizes = words_of(fields_["sizes"]);
    for (std::size_t i = 0; i < std::min({handles.size(), modes.size(), sizes.size()}); ++i) {
      const bool reads = modes[i].find('r') != std::string::npos;
      const bool writes = modes[i].find('w') != std::string::npos;
      if (!reads && !writes) continue;
      // A handle is an address, which may serve again for other data.
      const auto [datum, is_new] = data_.try_emplace(
          fmt::format("{} {} {}", task.rank, handles[i], sizes[i]), count(draft_.graph.data));
      if (is_new) draft_.graph.data.push_back({draft_.number(sizes[i], "Sizes", name), task.rank});
      draft_.add_access(id, {datum->second, reads, writes});
    }
  }

  io::LineReader& reader_;
  Draft& draft_;
  std::map<std::string, std::string> fields_;  ///< by their keys in lower case
  std::unordered_map<std::string, Id> data_;
  double origin_ = never;  ///< the first submission
};

}  // namespace

void read_records(io::LineReader& reader, Draft& draft) { RecordReader(reader, draft).read(); }

void read_stg(io::LineReader& reader, Draft& draft) {
  constexpr Index any = std::numeric_limits<Id>::max();
  Index promised = none;
  while (const auto line = reader.next()) {
    io::Fields fields(reader, line->substr(0, line->find('#')));
    if (fields.empty()) continue;
    if (promised == none) {
      promised = fields.integer("number of tasks", 0, most_tasks);
      fields.finish("the number of tasks");
      continue;
    }
    const std::string name = std::to_string(fields.integer("task's number", 0, any));
    draft.add_timed_task(name, "", fields.number("time"));
    for (Index left = fields.integer("number of predecessors", 0, any); left > 0; --left)
      draft.add_edge(std::to_string(fields.integer("predecessor", 0, any)), name);
    fields.finish("a task's number, its time, and its predecessors after their count");
  }
  // Files differ in whether they count the two dummy tasks, so more are fine.
  if (count(draft.graph.tasks) < promised) {
    draft.fail(fmt::format("it ends after {} of {} tasks", draft.graph.tasks.size(), promised));
  }
}

}  // namespace tesela::simulator
