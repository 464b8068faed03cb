#include "perf/cli/bench/formats.hpp"

#include "perf/cli/bench/cells.hpp"
#include "perf/cli/bench/panels.hpp"
#include "perf/cli/json.hpp"
#include "perf/cli/output/csv.hpp"

namespace tesela::cli {
namespace {

/// Rises when a field goes or changes its meaning, not when one is added.
constexpr int format_version = 1;

Json to_json(const Cell& cell) {
  return std::visit([](const auto& value) { return Json(value); }, cell.value);
}

Json to_json(const Cells& cells) {
  Json object;
  for (const Cell& cell : cells) object[cell.name] = to_json(cell);
  return object;
}

Json to_json(const bench::Point& point) {
  Json object = to_json(coordinates(point));
  object.update(to_json(measures(point)));
  for (const bench::Result& result : point.results) {
    Cells cells = figures(point, result);
    // Which fields it has tells how a contender fared.
    std::erase_if(cells, [&](const Cell& cell) {
      const bool is_reason = cell.name == "failure" || cell.name == "sits_out";
      return cell.is_empty() && (is_reason || !result.has_figures());
    });
    object["contenders"].push_back(to_json(cells));
  }
  return object;
}

std::string to_csv(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return csv_text(*text);
  return cell.is_empty() ? "" : to_json(cell).dump();
}

Cells csv_row(const bench::Point& point, const bench::Result& result) {
  Cells row = coordinates(point);
  const Cells last{{"reference", Index{point.is_reference ? 1 : 0}},
                   {"format_version", Index{format_version}}};
  for (const Cells& more : {measures(point), figures(point, result), last}) {
    row.insert(row.end(), more.begin(), more.end());
  }
  return row;
}

template <class Field>
std::string line_of(const Cells& cells, const Field& field) {
  std::vector<std::string> fields;
  for (const Cell& cell : cells) fields.push_back(field(cell));
  return csv_line(fields);
}

}  // namespace

std::string bench_json(const BenchReport& report) {
  Json gpus = Json::array();
  for (const Gpu& gpu : report.machine.gpus) gpus.push_back(gpu.name);
  Json points = Json::array();
  Json references = Json::array();
  for (const bench::Point& point : report.points) {
    (point.is_reference ? references : points).push_back(to_json(point));
  }
  return dump({{"format", "tesela-bench"},
               {"format_version", format_version},
               {"version", TESELA_VERSION},
               {"arguments", report.arguments},
               {"complete", report.is_complete()},
               {"threads", report.machine.cores},
               {"gpus", gpus},
               {"points", points},
               {"references", references}});
}

std::string bench_csv(const BenchReport& report) {
  std::string text = line_of(csv_row({}, {}), [](const Cell& cell) { return cell.name; });
  for (const bench::Point& point : report.points) {
    for (const bench::Result& result : point.results)
      text += line_of(csv_row(point, result), to_csv);
  }
  return text;
}

Format format_for(const std::string& path) {
  if (path.ends_with(".json")) return bench_json;
  if (path.ends_with(".csv")) return bench_csv;
  if (path.ends_with(".html")) return bench_page;
  if (path.ends_with(".svg"))
    return [](const BenchReport& report) { return summary_chart(report.points); };
  throw Error('"' + path + "\" does not end in .csv, .json, .html or .svg");
}

}  // namespace tesela::cli
