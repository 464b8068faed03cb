// The results of tesela bench. Each contender at each point is a job.

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <functional>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/json_limits.hpp"
#include "perf/predict/formats/formats.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::predict {
namespace {

constexpr std::array coordinates{
    "routine", "type",  "uplo",      "n",       "aspect", "memory", "nrhs",       "condition",
    "grid",    "block", "interface", "threads", "gpus",   "tile",   "gpu_memory", "scheduler"};

void begin(History& history) {
  history.format = "sweep";
  history.has_clock = false;
  history.parameters = sweep_parameters();
}

void add(const std::function<std::string(const char*)>& field, const Row& row, Intake& intake) {
  if (read_number(field("format_version")) != 1) {
    throw Error("the sweep is in another format than version 1, which this Tesela reads");
  }
  Job job;
  for (const char* name : coordinates)
    job.request.parameters.push_back(encode_parameter(field(name)));
  job.request.parameters.push_back(encode_parameter(field("name")));
  job.outcome.state = State::completed;
  try {
    job.outcome.time = read_number(field("median_seconds"));
    intake.add(std::move(job), row);
  } catch (const BadValue& fault) {
    intake.skip_unreadable(row, fault);
  }
}

}  // namespace

std::vector<std::string> sweep_parameters() {
  std::vector<std::string> names(coordinates.begin(), coordinates.end());
  names.emplace_back("contender");
  return names;
}

bool is_sweep(const std::vector<std::string>& header) {
  return std::ranges::count(header, "medianseconds", plain) > 0 &&
         std::ranges::count(header, "formatversion", plain) > 0;
}

void read_sweep(Table& table, Intake& intake) {
  begin(intake.history());
  std::map<std::string, std::size_t> positions;
  for (std::size_t k = 0; k < table.header().size(); ++k)
    positions.emplace(plain(table.header()[k]), k);
  for (Row row; table.next(row, intake.history().skipped);) {
    const auto field = [&](const char* name) {
      const auto place = positions.find(plain(name));
      return place == positions.end() ? "" : row.cells[place->second];
    };
    add(field, row, intake);
  }
}

void read_sweep_json(Text& text, Intake& intake) {
  using nlohmann::json;
  begin(intake.history());
  const std::string whole = io::take_all(text, 1024, "a sweep in JSON");
  io::require_json_limits(whole, text.path());
  try {
    const json sweep = json::parse(whole, nullptr, true, /*ignore_comments=*/true);
    Row row;
    for (const char* list : {"references", "points"}) {
      for (const json& point : sweep.at(list)) {
        for (const json& result : point.at("contenders")) {
          const auto field = [&](const char* name) {
            const json& owner = result.contains(name)  ? result
                                : point.contains(name) ? point
                                                       : sweep;
            const auto value = owner.find(name);
            if (value == owner.end() || !value->is_primitive()) return std::string();
            return value->is_string() ? value->get<std::string>() : value->dump();
          };
          ++row.line;
          add(field, row, intake);
        }
      }
    }
  } catch (const json::exception& error) {
    throw Error(text.path() + " is JSON, but not a sweep of tesela bench: " +
                io::printable(std::string_view(error.what()).substr(0, 200)));
  }
}

}  // namespace tesela::predict
