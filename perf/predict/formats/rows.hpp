#pragma once

#include <iconv.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "interfaces/io/line_reader.hpp"
#include "perf/predict/history.hpp"

struct csv_parser;

namespace tesela::predict {

/// The text of a file or pipe in pieces, as UTF-8. It may be gzipped, or UTF-16 with its mark.
class Text {
public:
  explicit Text(const std::string& path);

  /// Nothing at the end. A piece lasts until the next call.
  std::string_view take();
  /// The first lines that are not blank. Call it before `take`.
  [[nodiscard]] std::vector<std::string_view> head() const;
  [[nodiscard]] const std::string& path() const { return file_.path(); }
  /// As `io::LineReader` takes them.
  void note_item() { file_.note_item(); }
  void note_item(std::size_t earlier, const io::Quota& quota) { file_.note_item(earlier, quota); }

private:
  void refill();

  io::LineReader file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string unconverted_;
  std::string piece_;
  bool is_taken_ = false;
};

struct Row {
  std::vector<std::string> cells;
  long line = 0;

  [[nodiscard]] std::string place() const { return "line " + std::to_string(line); }
};

/// The rows of delimited text that are not blank, through libcsv.
class Rows {
public:
  Rows(Text& text, char delimiter, bool has_quotes = true);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  bool next(Row& row);

private:
  static void add_cell(void* text, std::size_t size, void* self);
  static void end_row(int terminator, void* self);

  Text* text_;
  std::unique_ptr<csv_parser> parser_;
  std::deque<Row> ready_;
  Row current_{{}, 1};
  long breaks_in_cells_ = 0;
  std::size_t bytes_without_row_ = 0;
  bool follows_return_ = false;
  bool is_finished_ = false;
};

/// A header and its rows, with the delimiter that the header has.
class Table {
public:
  explicit Table(Text& text);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  /// Rows with another number of cells than the header, or that repeat it, go to `skipped`.
  bool next(Row& row, Tally& skipped);

private:
  char delimiter_;
  Rows rows_;
  std::vector<std::string> header_;
};

}  // namespace tesela::predict
