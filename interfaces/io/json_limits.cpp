#include "interfaces/io/json_limits.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "interfaces/io/line_reader.hpp"
#include "interfaces/io/memory.hpp"

namespace tesela::io {
namespace {

using Json = nlohmann::json;

/// Measures the tree that a text would make.
class Census final : public Json::json_sax_t {
public:
  explicit Census(const std::string& path) : limits_(path) {}

  bool null() override { return add(); }
  bool boolean(bool /*value*/) override { return add(); }
  bool number_integer(Json::number_integer_t /*value*/) override { return add(); }
  bool number_unsigned(Json::number_unsigned_t /*value*/) override { return add(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return add(); }
  bool string(std::string& /*value*/) override { return add(); }
  bool binary(Json::binary_t& /*value*/) override { return add(); }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool end_object() override { return end_array(); }

  bool key(std::string& /*name*/) override {
    limits_.add_field();
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    limits_.enter();
    return add();
  }
  bool end_array() override {
    limits_.leave();
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  [[nodiscard]] double bytes() const { return bytes_; }

private:
  bool add() {
    constexpr double with_a_key = 160;
    bytes_ += with_a_key;
    return true;
  }

  JsonLimits limits_;
  double bytes_ = 0;
};

}  // namespace

void JsonLimits::enter() {
  if (fields_.size() == deepest)
    throw Error(fmt::format("{}: its objects and lists are nested over {} deep", path_, deepest));
  fields_.push_back(0);
}

void JsonLimits::add_field() {
  if (++fields_.back() > most_fields)
    throw Error(fmt::format("{}: an object has over {} fields", path_, most_fields));
}

void require_json_limits(std::string_view text, const std::string& path) {
  Census census(path);
  Json::sax_parse(text, &census, Json::input_format_t::json, true, /*ignore_comments=*/true);
  // A tree that runs out of memory cannot even be destroyed.
  require_memory(census.bytes(), path);
}

std::string read_json_text(const std::string& path, const std::string& what) {
  LineReader reader(path);
  std::string text = take_all(reader, 64, what);
  require_json_limits(text, path);
  return text;
}

}  // namespace tesela::io
