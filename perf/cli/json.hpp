#pragma once

#include <nlohmann/json.hpp>

namespace tesela::cli {

using Json = nlohmann::ordered_json;

/// What `--json` prints. The version rises when a field goes or changes its meaning.
inline Json json_report(const char* format, const Json& fields) {
  Json report{{"format", format}, {"format_version", 1}};
  report.update(fields);
  return report;
}

/// A file's name need not be UTF-8.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tesela::cli
