#include "perf/predict/formats/rows.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "interfaces/io/fields.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::predict {
namespace {

constexpr std::string_view delimiters = ",;\t|";
constexpr std::size_t most_columns = 16384;  // as a spreadsheet

std::string_view header_line(const Text& text) {
  for (const std::string_view line : text.head()) {
    if (!line.starts_with('#') && split(line, delimiters).size() > 1) return line;
  }
  return "";
}

char delimiter_of(std::string_view line) {
  return std::ranges::max(delimiters, {}, [&](char c) { return std::ranges::count(line, c); });
}

long filled_cells(const Row& row) {
  return std::ssize(row.cells) - std::ranges::count(row.cells, "");
}

}  // namespace

Text::Text(const std::string& path) : file_(path) {
  const std::string_view start = file_.peek();
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error(path + " is a workbook or an archive: save its table as CSV");
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw Error(path + " is in UTF-16: save it as UTF-8");
    }
    converter_.reset(converter);
  }
  refill();
  if (head().empty()) throw Error(path + " is empty");
  if (head().front().find('\0') != std::string_view::npos) {
    throw Error(path + " is not text in UTF-8, or in UTF-16 with a byte-order mark");
  }
}

std::string_view Text::take() {
  if (std::exchange(is_taken_, true)) refill();
  return piece_;
}

std::vector<std::string_view> Text::head() const {
  std::vector<std::string_view> lines = split(std::string_view(piece_).substr(0, 1 << 16), "\r\n");
  std::erase_if(lines, [](std::string_view line) { return split(line, " \t").empty(); });
  return lines;
}

void Text::refill() {
  if (!converter_) {
    piece_ = file_.take();
    return;
  }
  unconverted_ += file_.take();
  piece_.resize(2 * unconverted_.size());
  char* from = unconverted_.data();
  char* to = piece_.data();
  std::size_t unread = unconverted_.size();
  std::size_t room = piece_.size();
  // EINVAL is a character that the next piece completes.
  if (iconv(converter_.get(), &from, &unread, &to, &room) == SIZE_MAX && errno != EINVAL) {
    throw Error(path() + " is not valid UTF-16");
  }
  piece_.resize(piece_.size() - room);
  unconverted_.erase(0, unconverted_.size() - unread);
}

Rows::Rows(Text& text, char delimiter, bool has_quotes)
    : text_(&text), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(delimiter));
  csv_set_blk_size(parser_.get(), 1 << 16);
  // A quote counts only at the start of a field, and there a space is passed over.
  if (!has_quotes) csv_set_quote(parser_.get(), ' ');
}

Rows::~Rows() { csv_free(parser_.get()); }

bool Rows::next(Row& row) {
  while (ready_.empty() && !is_finished_) {
    const std::string_view piece = text_->take();
    is_finished_ = piece.empty();
    bytes_without_row_ += piece.size();
    if (is_finished_) {
      csv_set_opts(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
      csv_fini(parser_.get(), add_cell, end_row, this);
    } else {
      csv_parse(parser_.get(), piece.data(), piece.size(), add_cell, end_row, this);
    }
    if (csv_error(parser_.get()) != CSV_SUCCESS || bytes_without_row_ > std::size_t{4} << 20) {
      throw Error(fmt::format("{}: {}: a quote is never closed, or the row is over 4 MiB",
                              text_->path(), current_.place()));
    }
  }
  if (ready_.empty()) return false;
  row = std::move(ready_.front());
  ready_.pop_front();
  return true;
}

void Rows::add_cell(void* text, std::size_t size, void* self) {
  Rows& rows = *static_cast<Rows*>(self);
  std::string_view cell(static_cast<const char*>(text), size);
  rows.breaks_in_cells_ += std::ranges::count(cell, '\n');
  rows.current_.cells.emplace_back(io::trim(cell));
}

void Rows::end_row(int terminator, void* self) {
  Rows& rows = *static_cast<Rows*>(self);
  const std::size_t width = rows.current_.cells.size();
  const bool ends_crlf = terminator == '\n' && rows.follows_return_ && width == 0;
  const long next = rows.current_.line + (ends_crlf ? 0 : 1) + rows.breaks_in_cells_;
  rows.follows_return_ = terminator == '\r';
  rows.breaks_in_cells_ = 0;
  rows.bytes_without_row_ = 0;
  if (filled_cells(rows.current_) > 0) rows.ready_.push_back(std::move(rows.current_));
  rows.current_ = {{}, next};
  rows.current_.cells.reserve(width);
}

// sacct quotes nothing, so a quote in its output belongs to a name or a command.
Table::Table(Text& text)
    : delimiter_(delimiter_of(header_line(text))),
      rows_(text, delimiter_, delimiter_ != '|' || header_line(text).starts_with('"')) {
  Row row;
  // A title may stand above the header.
  while (header_.empty() && rows_.next(row)) {
    if (filled_cells(row) > 1 && !row.cells[0].starts_with('#')) header_ = row.cells;
  }
  if (header_.empty()) {
    throw Error(text.path() + " is not SWF or a PBS log, and has no header with commas, " +
                "semicolons, tabs or bars between its names. Give sacct the option -P");
  }
  while (header_.back().empty()) header_.pop_back();
  if (header_.size() > most_columns)
    throw Error(fmt::format("{} has over {} columns", text.path(), most_columns));
}

bool Table::next(Row& row, Tally& skipped) {
  while (rows_.next(row)) {
    while (row.cells.size() > header_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells == header_) {
      skipped.add("a repeated header", row.place());
    } else if (row.cells.size() != header_.size()) {
      skipped.add("a wrong number of fields",
                  fmt::format("{}: {}, not {}", row.place(), row.cells.size(), header_.size()));
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace tesela::predict
