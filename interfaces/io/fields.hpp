#pragma once

#include <string>
#include <string_view>

#include "interfaces/io/line_reader.hpp"

namespace tesela::io {

/// Takes the blank-separated fields of a line in turn. `what` names a field in an error.
class Fields {
public:
  Fields(const LineReader& source, std::string_view line) : source_(&source), rest_(line) {
    skip_blanks();
  }

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] bool starts_with(char c) const { return rest_.starts_with(c); }

  /// A word, in lower case.
  std::string keyword(std::string_view what);
  /// A whole number from `least` to `most`.
  Index integer(std::string_view what, Index least, Index most);
  /// A finite number, in C's or Fortran's notation.
  double number(std::string_view what);
  /// Throws if a field is left. `expected` says what the line should hold.
  void finish(std::string_view expected) const;

private:
  std::string_view take(std::string_view what);
  void skip_blanks();

  const LineReader* source_;
  std::string_view rest_;
};

/// Text from a file as an error can show it: in quotes, short and printable.
std::string quote(std::string_view text);
/// With a question mark for each control character, so that it cannot steer a terminal. Those in
/// `kept` stay.
std::string printable(std::string_view text, std::string_view kept = "");
/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
/// Without the blanks at its ends.
std::string_view trim(std::string_view text);

}  // namespace tesela::io
