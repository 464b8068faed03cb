#include "interfaces/io/fields.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace tesela::io {
namespace {

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

/// A number out of range parses, to zero or to infinity.
bool parse(std::string_view text, double& value) {
  return fast_float::from_chars(text.begin(), text.end(), value).ptr == text.end();
}

bool parse_fortran(std::string_view text, double& value) {
  std::string copy(text);
  std::replace_if(
      copy.begin(), copy.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  return parse(copy, value);
}

}  // namespace

std::string Fields::keyword(std::string_view what) { return lower_case(take(what)); }

Index Fields::integer(std::string_view what, Index least, Index most) {
  const std::string_view text = without_plus(take(what));
  Index value = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) {
    source_->fail(fmt::format("the {} {} is not a whole number", what, quote(text)));
  }
  if (status != std::errc() || value < least || value > most) {
    source_->fail(
        fmt::format("the {} {} is out of the range {} to {}", what, quote(text), least, most));
  }
  return value;
}

double Fields::number(std::string_view what) {
  const std::string_view text = without_plus(take(what));
  double value = 0;
  if (!parse(text, value) && !parse_fortran(text, value)) {
    const bool comma = text.find(',') != std::string_view::npos;
    source_->fail(fmt::format("the {} {} is not a number{}", what, quote(text),
                              comma ? ": write a decimal point, and no commas" : ""));
  }
  if (!std::isfinite(value)) {
    source_->fail(fmt::format("the {} {} is not finite in double precision", what, quote(text)));
  }
  return value;
}

void Fields::finish(std::string_view expected) const {
  if (empty()) return;
  source_->fail(fmt::format("unexpected {}: this line should hold {}", quote(rest_), expected));
}

std::string_view Fields::take(std::string_view what) {
  if (empty()) source_->fail(fmt::format("the {} is missing", what));
  std::size_t length = 0;
  while (length < rest_.size() && !is_blank(rest_[length])) ++length;
  const std::string_view field = rest_.substr(0, length);
  rest_.remove_prefix(length);
  skip_blanks();
  return field;
}

void Fields::skip_blanks() {
  while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  text = trim(text);
  std::string shown(text.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown(text);
  const auto is_control = [&](char c) {
    return static_cast<unsigned char>(c) < ' ' && kept.find(c) == std::string_view::npos;
  };
  std::ranges::replace_if(shown, is_control, '?');
  return shown;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace tesela::io
