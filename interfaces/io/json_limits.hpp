#pragma once

// The shape that any JSON input must keep within. A parser's tree is copied and compared by
// recursion, and an object's fields are found by search.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tesela::io {

/// Follows a parser's events, and throws an Error that names the file.
class JsonLimits {
public:
  static constexpr std::size_t deepest = 64;
  static constexpr std::size_t most_fields = 4096;

  explicit JsonLimits(std::string path) : path_(std::move(path)) {}

  /// An object or a list.
  void enter();
  void leave() { fields_.pop_back(); }
  void add_field();

private:
  std::string path_;
  std::vector<std::size_t> fields_;  ///< of each that is open
};

/// Throws unless a tree of this text keeps to those limits and fits in memory. A fault of syntax is
/// left to the caller's parser, which must allow comments.
void require_json_limits(std::string_view text, const std::string& path);

/// The text of a file of at most 64 MiB that passes that check. `what` names its kind in an error.
std::string read_json_text(const std::string& path, const std::string& what);

}  // namespace tesela::io
