// The Standard Workload Format, and the accounting logs of PBS.

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "interfaces/io/fields.hpp"
#include "perf/predict/formats/formats.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::predict {
namespace {

constexpr std::size_t swf_fields = 18;
/// A spreadsheet saves the fields with its own delimiter.
constexpr std::string_view swf_separators = " \t,;\"";

bool is_swf_comment(std::string_view line) {
  line = io::trim(line);
  return line.starts_with(';') || line.starts_with("\";");
}

Job swf_job(const std::vector<std::string_view>& fields, double epoch) {
  // By the format's own numbering.
  const auto number = [&](std::size_t field) {
    const double value = read_number(fields[field - 1]);
    return value >= 0 ? value : unknown;
  };
  const auto positive = [&](std::size_t field) {
    return number(field) > 0 ? number(field) : unknown;
  };
  const auto word = [&](std::size_t field) {
    return std::string(fields[field - 1] == "-1" ? "" : fields[field - 1]);
  };
  Job job;
  job.id = word(1);
  job.request = {
      word(12),    word(14), word(word(15).empty() ? 16 : 15), word(13), epoch + number(2),
      positive(9), unknown,  either(positive(8), positive(5)), unknown,  positive(10) / 1024,
      {}};
  const double status = number(11);
  if (status == 1) job.outcome.state = State::completed;
  if (status == 0 || status == 5) job.outcome.state = State::failed;
  job.outcome.start = job.request.submit + number(3);
  job.outcome.time = number(4);
  return job;
}

/// The delimiter in "date;E;...", or 0.
char pbs_delimiter(std::string_view line) {
  const auto parts = split(line, ";,\t\"");
  const bool fits = parts.size() > 2 && parts[1].size() == 1 &&
                    parts[0].find('/') != std::string_view::npos &&
                    parts[0].find(':') != std::string_view::npos;
  const std::size_t first = line.find_first_of(";,\t");
  return fits && first != std::string_view::npos ? line[first] : '\0';
}

/// The key=value pairs of a record. A key is asked for in lower case.
class Attributes {
public:
  explicit Attributes(std::string_view text) {
    for (std::size_t equals = text.find('='); equals != npos; equals = text.find('=')) {
      std::string_view key = text.substr(0, equals);
      key.remove_prefix(key.find_last_of(blanks) + 1);
      text.remove_prefix(equals + 1);
      const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
      const std::string_view closers = is_quoted ? text.substr(0, 1) : blanks;
      if (is_quoted) text.remove_prefix(1);
      const std::size_t end = std::min(text.find_first_of(closers), text.size());
      pairs_.emplace_back(io::lower_case(key), text.substr(0, end));
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }

  std::string_view operator[](std::string_view key) const {
    for (const auto& [name, value] : pairs_) {
      if (name == key) return value;
    }
    return "";
  }

  [[nodiscard]] double positive(std::string_view key) const {
    const double value = read_number((*this)[key]);
    return value > 0 ? value : unknown;
  }

private:
  static constexpr auto npos = std::string_view::npos;
  static constexpr std::string_view blanks = " \t";
  std::vector<std::pair<std::string, std::string_view>> pairs_;
};

Job pbs_job(const Row& row, char delimiter) {
  std::string message = row.cells[3];
  for (std::size_t k = 4; k < row.cells.size(); ++k) {
    if (!row.cells[k].empty()) message += delimiter + row.cells[k];
  }
  const Attributes record(message);
  const double limit = read_duration(record["resource_list.walltime"], 1);
  Job job;
  job.id = row.cells[2];
  job.hosts = record["exec_host"];
  job.request = {std::string(record["user"]),
                 std::string(record["jobname"]),
                 std::string(record["queue"]),
                 std::string(record[record["account"].empty() ? "group" : "account"]),
                 either(record.positive("ctime"), record.positive("qtime")),
                 limit > 0 ? limit : unknown,
                 record.positive("resource_list.nodect"),
                 record.positive("resource_list.ncpus"),
                 record.positive("resource_list.ngpus"),
                 read_memory(record["resource_list.mem"]),
                 {}};
  if (row.cells[1] != "e") {
    job.outcome.state = row.cells[1] == "s" ? State::running : State::waiting;
    if (row.cells[1] == "s") job.outcome.start = record.positive("start");
    return job;
  }
  constexpr double killed_for_walltime = -29;
  const double status = read_number(record["exit_status"]);
  job.outcome = {status == 0                     ? State::completed
                 : status == killed_for_walltime ? State::killed_at_limit
                                                 : State::failed,
                 record.positive("start"), record.positive("end"),
                 read_duration(record["resources_used.walltime"], 1),
                 record.positive("resources_used.energy") * 3.6e6};
  return job;
}

}  // namespace

bool is_swf(const Text& text) {
  for (const std::string_view line : text.head()) {
    if (is_swf_comment(line)) continue;
    return line.find_first_not_of("0123456789.-+eE \t,;\"") == std::string_view::npos;
  }
  return true;
}

void read_swf(Text& text, Intake& intake) {
  intake.history().format = "SWF";
  Rows lines(text, '\0', false);
  double epoch = 0;
  for (Row row; lines.next(row);) {
    const auto fields = split(row.cells[0], swf_separators);
    try {
      if (fields.empty() || is_swf_comment(row.cells[0])) {
        if (fields.size() == 2 && plain(fields[0]) == "unixstarttime") {
          epoch = either(read_number(fields[1]), 0);
        }
      } else if (fields.size() != swf_fields) {
        intake.skip("not the 18 fields of SWF", row);
      } else if (fields[10] == "2" || fields[10] == "3" || fields[10] == "4") {
        intake.skip("a part of a checkpointed job", row);
      } else {
        intake.add(swf_job(fields, epoch), row);
      }
    } catch (const BadValue& fault) {
      intake.skip_unreadable(row, fault);
    }
  }
}

bool is_pbs(const Text& text) { return pbs_delimiter(text.head().front()) != '\0'; }

void read_pbs(Text& text, Intake& intake) {
  intake.history().format = "PBS";
  const char delimiter = pbs_delimiter(text.head().front());
  Rows rows(text, delimiter);
  constexpr const char* other_record = "a record of another type than E";
  // The latest Q, S or R record of each job that has not ended.
  std::unordered_map<std::string, Row> open;
  const auto add = [&](const Row& row) {
    try {
      intake.add(pbs_job(row, delimiter), row);
    } catch (const BadValue& fault) {
      intake.skip_unreadable(row, fault);
    }
  };
  for (Row row; rows.next(row);) {
    if (row.cells.size() < 4) {
      intake.skip("not date;type;id;attributes", row);
      continue;
    }
    const std::string& type = row.cells[1] = io::lower_case(row.cells[1]);
    const bool opens = type == "q" || type == "s" || type == "r";
    if (opens || type == "e" || type == "d" || type == "a") {
      if (const auto earlier = open.extract(row.cells[2]))
        intake.skip(other_record, earlier.mapped());
    }
    if (row.cells[2].find("[]") != std::string::npos) {
      intake.skip("the parent of an array", row);
    } else if (type == "e") {
      add(row);
    } else if (opens) {
      text.note_item(open.size(), {job_quota.items, job_quota.most, 1000});
      open[row.cells[2]] = row;
    } else {
      intake.skip(other_record, row);
    }
  }
  std::map<long, const Row*> in_order;
  for (const auto& [id, row] : open) in_order[row.line] = &row;
  for (const auto& [line, row] : in_order) add(*row);
}

}  // namespace tesela::predict
