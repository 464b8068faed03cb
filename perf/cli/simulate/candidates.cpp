#include "perf/cli/simulate/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "perf/cli/output/columns.hpp"
#include "perf/cli/report.hpp"
#include "perf/profile/files.hpp"

namespace tesela::cli {

Candidates::Candidates(const ChooseOptions& options) : by_energy_(options.by_energy) {
  for (const std::string& name : options.machines) files_.push_back(profile::find_file(name));
  if (files_.empty()) files_ = profile::stored_files();
  if (files_.empty()) {
    throw Error(fmt::format("there is no profile in {}: run tesela profile, or give --machine",
                            profile::profile_folder().string()));
  }
}

Json Candidates::rank(const Judge& judge) const {
  const char* const cost = by_energy_ ? "energy" : "seconds";
  std::vector<Json> rows;
  for (const std::filesystem::path& file : files_) {
    Json& row = rows.emplace_back(Json{{"machine", file.filename()}, {"file", file}});
    try {
      const profile::Cluster cluster = profile::read_cluster(file);
      row["machine"] = cluster.name;
      const Json figures = judge(cluster);
      if (figures[cost].is_null()) throw Error("its profile has no power figures");
      row.update(figures);
    } catch (const Error& error) {
      row["left_out"] = error.what();
    }
  }
  std::ranges::stable_sort(rows, {},
                           [&](const Json& row) { return row.value(cost, simulator::never); });
  if (rows[0].contains("left_out")) {
    const std::string reasons = ranking_text(rows, {}, {});
    throw Error(reasons.substr(0, reasons.size() - 1));
  }
  return rows;
}

std::string Candidates::json(const Json& ranking, const Json& more) const {
  Json report{{"by", by_energy_ ? "energy" : "time"}, {"machines", ranking}};
  report.update(more);
  return dump(json_report("tesela-choice", report));
}

std::string ranking_text(const Json& ranking, const std::vector<std::string>& headings,
                         const std::function<std::vector<std::string>(const Json& row)>& cells) {
  std::vector<std::vector<std::string>> rows{{"machine", "time", "joules"}};
  std::ranges::copy(headings, std::back_inserter(rows.back()));
  std::string notes;
  for (const Json& row : ranking) {
    const std::string name = row["machine"];
    if (row.contains("left_out")) {
      notes += fmt::format("{} is left out: {}\n", name, row["left_out"].get<std::string>());
      continue;
    }
    rows.push_back(
        {name, duration(row["seconds"]),
         row["energy"].is_null() ? "-" : fmt::format("{:.4g}", row["energy"].get<double>())});
    std::ranges::copy(cells(row), std::back_inserter(rows.back()));
  }
  return (rows.size() > 1 ? columns(rows) : "") + notes;
}

std::string run_choose(const ChooseOptions& options, bool json) {
  return options.command.empty() ? choose_for_routine(options, json)
                                 : choose_for_program(options, json);
}

}  // namespace tesela::cli
