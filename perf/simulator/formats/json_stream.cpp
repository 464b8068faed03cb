#include "perf/simulator/formats/json_stream.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <istream>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/json_limits.hpp"

namespace tesela::simulator {
namespace {

using Json = nlohmann::json;
using Visit = std::function<void(const JsonObject&, const JsonObject&)>;

constexpr io::Quota object_quota{"objects", 100'000'000, 64};

class Blocks final : public std::streambuf {
public:
  explicit Blocks(io::LineReader& reader) : reader_(reader) {}

protected:
  int_type underflow() override {
    block_ = reader_.take();
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

private:
  io::LineReader& reader_;
  std::string block_;
};

/// The parser's events.
class Events final : public Json::json_sax_t {
public:
  Events(io::LineReader& reader, const Draft& draft, const Visit& visit)
      : reader_(reader), draft_(draft), visit_(visit), limits_(reader.path()) {}

  bool null() override { return true; }
  bool boolean(bool value) override { return add(value ? 1 : 0); }
  bool number_integer(Json::number_integer_t value) override {
    return add(static_cast<double>(value));
  }
  bool number_unsigned(Json::number_unsigned_t value) override {
    return add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool binary(Json::binary_t& /*value*/) override { return true; }

  bool start_array(std::size_t /*size*/) override {
    require_object();
    limits_.enter();
    return true;
  }

  bool end_array() override {
    limits_.leave();
    return true;
  }

  bool string(std::string& value) override {
    new_value().text = value;
    return true;
  }

  bool key(std::string& name) override {
    limits_.add_field();
    innermost().fields.push_back({name, innermost().values.size()});
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    limits_.enter();
    reader_.note_item(objects_++, object_quota);
    JsonObject& object = open_[depth_];
    object.fields.clear();
    object.values.clear();
    object.draft = &draft_;
    if (depth_ > 0) {
      JsonObject::Field& field = innermost().fields.back();
      object.position = field.objects++;
      // A slash in a key must not pass for a step inwards.
      const bool is_plain = field.key.find('/') == std::string::npos && field.key.size() < 100;
      if (object.position == 0) object.path = innermost().path + '/' + (is_plain ? field.key : "?");
    }
    ++depth_;
    return true;
  }

  bool end_object() override {
    limits_.leave();
    visit_(open_[--depth_], open_[0]);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    draft_.fail(io::printable(message.substr(message.find(' ') + 1, 200)));
  }

private:
  void require_object() const {
    if (depth_ == 0) draft_.fail("it is JSON, but not an object");
  }

  JsonObject& innermost() {
    require_object();
    return open_[depth_ - 1];
  }

  JsonValue& new_value() {
    std::vector<JsonValue>& values = innermost().values;
    if (values.size() == most_tasks)
      draft_.fail(fmt::format("an object has over {} values", most_tasks));
    return values.emplace_back();
  }

  bool add(double value) {
    new_value().number = value;
    return true;
  }

  io::LineReader& reader_;
  const Draft& draft_;
  const Visit& visit_;
  io::JsonLimits limits_;
  std::array<JsonObject, io::JsonLimits::deepest> open_;
  std::size_t objects_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

std::string JsonValue::name() const { return number ? fmt::format("{}", *number) : text; }

void JsonObject::fail(std::string_view key, std::string_view complaint) const {
  const std::string place = path.empty() ? "" : fmt::format("{}/{}", path, position);
  draft->fail(io::printable(fmt::format("{}/{} {}", place, key.substr(0, 40), complaint)));
}

bool JsonObject::has(std::string_view key) const {
  return std::ranges::find(fields, key, &Field::key) != fields.end();
}

std::span<const JsonValue> JsonObject::list(std::string_view key) const {
  const auto field = std::ranges::find(fields, key, &Field::key);
  if (field == fields.end()) return {};
  const std::size_t end = field + 1 == fields.end() ? values.size() : field[1].first;
  return std::span(values).subspan(field->first, end - field->first);
}

double JsonObject::number(std::string_view key, const JsonValue& value) const {
  if (!value.number) fail(key, "must be a number");
  return *value.number;
}

std::optional<double> JsonObject::number(std::string_view key) const {
  const std::span<const JsonValue> found = list(key);
  if (found.size() > 1) fail(key, "must be one number");
  return found.empty() ? std::nullopt : std::optional(number(key, found[0]));
}

std::string JsonObject::text(std::string_view key) const {
  const std::span<const JsonValue> found = list(key);
  return found.empty() ? "" : found[0].name();
}

Id JsonObject::whole(std::string_view key, double number, Id end) const {
  if (number < 0 || number >= end || static_cast<Id>(number) != number)
    fail(key, fmt::format("must be a whole number from 0 and below {}, not {}", end, number));
  return static_cast<Id>(number);
}

void stream_json(io::LineReader& reader, const Draft& draft, const Visit& visit) {
  Blocks blocks(reader);
  std::istream stream(&blocks);
  Events events(reader, draft, visit);
  Json::sax_parse(stream, &events, Json::input_format_t::json, true, /*ignore_comments=*/true);
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tesela::simulator
