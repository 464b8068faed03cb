#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <tesela/types.hpp>

struct gzFile_s;

namespace tesela::io {

/// How many of a kind of item a file may hold, and about the bytes of memory that each takes.
struct Quota {
  const char* items;
  std::size_t most;
  std::size_t bytes;
};

/// The lines of a text file or pipe, plain or gzipped.
///
/// No input is read for ever. The caller notes each item that the text yields, and the reader
/// refuses to go on past a quota of them, or after too much text with none.
class LineReader {
public:
  /// Of a line, and of the text between two items.
  static constexpr std::size_t longest_gap = std::size_t{64} << 20;

  explicit LineReader(std::string path);

  /// The next line, without its newline or a byte-order mark. It lasts until the next call.
  std::optional<std::string_view> next();

  /// For text that is not read by lines: some of what comes next, or nothing at the end. It lasts
  /// until the next call.
  std::string_view peek();
  std::string_view take();

  /// For items whose number the caller bounds.
  void note_item() { gap_ = 0; }
  /// For the one after `earlier` of its kind. Throws if that is too many, for the quota or memory.
  void note_item(std::size_t earlier, const Quota& quota);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Throws "PATH: line N: `message`", for the line last read.
  [[noreturn]] void fail(std::string_view message) const;

private:
  /// Keeps the unread text and appends to it. Returns false at the end of the file.
  bool refill();
  void move_unread_to_front();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::size_t capacity_ = std::size_t{1} << 20;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(capacity_);
  std::string_view unread_;
  std::size_t gap_ = 0;
  Index line_number_ = 0;
};

/// The rest of a file that is parsed in one piece. `what` names its kind in the error.
template <class Reader>
std::string take_all(Reader& reader, std::size_t mebibytes, const std::string& what) {
  std::string text;
  for (std::string_view piece = reader.take(); !piece.empty(); piece = reader.take()) {
    if (text.size() + piece.size() > mebibytes << 20) {
      throw Error(reader.path() + ": " + what + " may have at most " + std::to_string(mebibytes) +
                  " MiB");
    }
    text += piece;
    reader.note_item();
  }
  return text;
}

}  // namespace tesela::io
