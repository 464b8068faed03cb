#include "perf/learn/files.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "interfaces/io/json_limits.hpp"
#include "interfaces/io/output_file.hpp"

namespace tesela::learn {
namespace {

/// With floats, so that each is written with no more digits than it needs.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;

/// It changes with the inputs, the terms and the layers, since no weights outlive those.
constexpr int version = 1;
constexpr const char* model_format = "tesela-model";
constexpr const char* checkpoint_format = "tesela-checkpoint";

constexpr std::string_view shipped_text =
#include "shipped_model.inc"
    ;

/// Returns what `read` makes of a file's object, once its format and version are checked.
auto parse(const std::string& path, std::string_view text, const char* format, const auto& read) {
  try {
    const Json json = Json::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (!json.is_object() || json.value("format", "") != format)
      throw Error(fmt::format(R"(its "format" is not "{}")", format));
    if (const float found = json.at("version"); found != version) {
      throw Error(fmt::format("it has version {}, and this Tesela reads version {}: train it again",
                              found, version));
    }
    return read(json);
  } catch (const Json::exception& error) {
    throw Error(
        fmt::format("{}: it is damaged, or no {} file: {:.200}", path, format, error.what()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

void write(const char* format, const std::string& recipe, const Json& fields,
           const std::string& path) {
  Json json{{"format", format}, {"version", version}, {"recipe", recipe}};
  json.update(fields);
  io::write_file(path, json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

Json fields_of(const Model& model) {
  Json json{{"variant", name_of(model.variant)}, {"checksum", checksum(model)}};
  for (const Table& table : model.parameters) json["parameters"].push_back(table.entries);
  return json;
}

Model model_in(const Json& json) {
  Model model = untrained_model(variant_named(json.at("variant")), {0});
  const Json& parameters = json.at("parameters");
  bool fits = parameters.size() == model.parameters.size();
  for (std::size_t k = 0; fits && k < parameters.size(); ++k) {
    std::vector<float>& entries = model.parameters[k].entries;
    fits = parameters.at(k).size() == entries.size();
    if (fits) parameters.at(k).get_to(entries);
  }
  if (!fits) throw Error("its parameters do not fit a " + name_of(model.variant) + " network");
  if (json.at("checksum") != checksum(model))
    throw Error("it is damaged: its parameters do not match its checksum");
  return model;
}

int seed_in(const Json& run) {
  if (!run.at("seed").is_number_integer()) throw Error("it is damaged: a seed is not whole");
  return run.at("seed");
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t earlier) {
  if (bytes.empty()) return earlier;  // zlib would start again
  return crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t checksum(const Model& model) {
  auto sum = static_cast<std::uint32_t>(model.variant);
  for (const Table& table : model.parameters)
    sum = checksum(std::as_bytes(std::span(table.entries)), sum);
  return sum;
}

Model read_model(const std::string& path) {
  if (path.empty() || path == shipped) return parse(shipped, shipped_text, model_format, model_in);
  return parse(path, io::read_json_text(path, "a model"), model_format, model_in);
}

void write_model(const Model& model, const std::string& recipe, const std::string& path) {
  write(model_format, recipe, fields_of(model), path);
}

Checkpoint read_checkpoint(const std::string& path) {
  const std::string text = io::read_json_text(path, "a checkpoint");
  return parse(path, text, checkpoint_format, [](const Json& json) {
    Checkpoint checkpoint{json.at("recipe"), {}};
    for (const Json& fields : json.at("runs")) {
      Run& run = checkpoint.runs.emplace_back(Run{model_in(fields), seed_in(fields), {}});
      for (const Json& round : fields.at("curve")) run.curve.push_back({round.at(0), round.at(1)});
      if (run.curve.empty()) throw Error("it is damaged: a run has no curve");
    }
    return checkpoint;
  });
}

void write_checkpoint(const Checkpoint& checkpoint, const std::string& path) {
  Json runs = Json::array();
  for (const Run& run : checkpoint.runs) {
    Json& fields = runs.emplace_back(fields_of(run.model));
    fields["seed"] = run.seed;
    for (const auto [loss, validation] : run.curve) fields["curve"].push_back({loss, validation});
  }
  write(checkpoint_format, checkpoint.recipe, {{"runs", runs}}, path);
}

}  // namespace tesela::learn
