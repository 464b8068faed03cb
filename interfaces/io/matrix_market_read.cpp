#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <utility>

#include "interfaces/io/matrix_market.hpp"
#include "interfaces/io/memory.hpp"

namespace tesela::io {
namespace {

constexpr Index largest_dimension = std::numeric_limits<decltype(Position::row)>::max();

template <class Choice>
Choice choose(const LineReader& source, Fields& fields, std::string_view what,
              std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  const std::string word = fields.keyword(what);
  std::string known;
  for (const auto& [name, choice] : choices) {
    if (word == name) return choice;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name);
  }
  source.fail(fmt::format("the {} {} is not one of: {}", what, quote(word), known));
}

std::string_view describe_entry(const Header& header) {
  if (header.format == Format::array) {
    return header.field == Field::complex ? "a real and an imaginary part" : "one value";
  }
  if (header.field == Field::pattern) return "a row and a column";
  return header.field == Field::complex ? "a row, a column, a real and an imaginary part"
                                        : "a row, a column and a value";
}

/// Sorts `listed` into `entries`, adding up repeats in the order of the file.
template <class T>
void merge(std::vector<std::pair<Position, T>> listed, Entries<T>& entries, std::string_view path) {
  const auto before = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (!std::is_sorted(listed.begin(), listed.end(), before)) {
    std::stable_sort(listed.begin(), listed.end(), before);
  }
  entries.positions.reserve(listed.size());
  entries.values.reserve(listed.size());
  for (const auto& [position, value] : listed) {
    if (entries.positions.empty() || entries.positions.back() != position) {
      entries.positions.push_back(position);
      entries.values.push_back(value);
      continue;
    }
    entries.values.back() += value;
    if (!std::isfinite(std::abs(entries.values.back()))) {
      throw Error(fmt::format("{}: the sum of the repeated entries at ({}, {}) overflows", path,
                              position.row + 1, position.col + 1));
    }
  }
}

}  // namespace

MatrixMarketReader::MatrixMarketReader(std::string path) : lines_(std::move(path)) {
  read_banner();
  read_size();
}

double MatrixMarketReader::memory(std::size_t scalar_size) const {
  const std::size_t per_entry =
      header_.format == Format::array ? scalar_size : 2 * (scalar_size + sizeof(Position));
  return static_cast<double>(header_.count) * static_cast<double>(per_entry);
}

void MatrixMarketReader::read_banner() {
  std::optional<std::string_view> line = lines_.next();
  while (line && Fields(lines_, *line).empty()) line = lines_.next();
  if (!line) lines_.fail("the file is empty");
  Fields fields(lines_, *line);
  // C's printf turns the two percent signs into one.
  const std::string banner = fields.keyword("banner");
  if (banner != "%%matrixmarket" && banner != "%matrixmarket") {
    lines_.fail(fmt::format(
        "found {}, but a Matrix Market file is ASCII or UTF-8 text that starts with a line like "
        "\"%%MatrixMarket matrix coordinate real general\"",
        quote(*line)));
  }
  choose<bool>(lines_, fields, "object", {{"matrix", true}});
  header_.format = choose<Format>(lines_, fields, "format",
                                  {{"coordinate", Format::coordinate}, {"array", Format::array}});
  header_.field = choose<Field>(lines_, fields, "field",
                                {{"real", Field::real},
                                 {"double", Field::real},
                                 {"integer", Field::real},
                                 {"complex", Field::complex},
                                 {"pattern", Field::pattern}});
  header_.symmetry = choose<Symmetry>(lines_, fields, "symmetry",
                                      {{"general", Symmetry::general},
                                       {"symmetric", Symmetry::symmetric},
                                       {"skew-symmetric", Symmetry::skew_symmetric},
                                       {"hermitian", Symmetry::hermitian}});
  fields.finish("five words and end in LF or CRLF");
  if (header_.format == Format::array && header_.field == Field::pattern) {
    lines_.fail("a pattern needs the coordinate format");
  }
}

void MatrixMarketReader::read_size() {
  std::optional<Fields> fields = next_line();
  if (!fields) lines_.fail("the file is truncated: it ends before the size of the matrix");
  header_.rows = fields->integer("number of rows", 0, largest_dimension);
  header_.cols = fields->integer("number of columns", 0, largest_dimension);
  if (header_.symmetry != Symmetry::general && header_.rows != header_.cols) {
    lines_.fail(fmt::format("a {} x {} matrix is not square, so its symmetry must be \"general\"",
                            header_.rows, header_.cols));
  }
  if (header_.format == Format::array) {
    header_.count = header_.column_start(header_.cols);
    fields->finish("the numbers of rows and columns");
  } else {
    header_.count = fields->integer("number of entries", 0, std::numeric_limits<Index>::max());
    fields->finish("the numbers of rows, columns and entries");
  }
  try {
    require_memory(memory(sizeof(double)), fmt::format("reading {} entries", header_.count));
  } catch (const Error& error) {
    lines_.fail(error.what());
  }
}

template <class T>
Entries<T> MatrixMarketReader::read() {
  if (header_.field == Field::complex && !is_complex<T>) {
    throw Error(fmt::format("{}: the matrix is complex, and a real one is needed", path()));
  }
  Entries<T> entries{header_, {}, {}};
  if (header_.format == Format::array) {
    read_array(entries);
  } else {
    read_coordinates(entries);
  }
  if (next_line()) {
    lines_.fail(fmt::format("too many entries: the header announces {}", header_.count));
  }
  return entries;
}

template <class T>
void MatrixMarketReader::read_array(Entries<T>& entries) {
  entries.values.reserve(header_.count);
  for (Index j = 0; std::ssize(entries.values) < header_.count; ++j) {
    for (Index i = header_.first_row(j); i < header_.rows; ++i) {
      Fields fields = next_entry(entries.values.size());
      entries.values.push_back(read_value<T>(fields, i, j));
    }
  }
}

template <class T>
void MatrixMarketReader::read_coordinates(Entries<T>& entries) {
  std::vector<std::pair<Position, T>> listed;
  listed.reserve(header_.count);
  std::optional<bool> holds_upper;
  while (std::ssize(listed) < header_.count) {
    Fields fields = next_entry(listed.size());
    auto i = static_cast<std::int32_t>(fields.integer("row", 1, header_.rows) - 1);
    auto j = static_cast<std::int32_t>(fields.integer("column", 1, header_.cols) - 1);
    T value = read_value<T>(fields, i, j);
    if (header_.symmetry != Symmetry::general && i != j) {
      if (holds_upper == (i > j)) {
        lines_.fail(fmt::format(
            "with entry ({}, {}) the file has entries in both triangles: keep one triangle, or "
            "make the symmetry \"general\"",
            i + 1, j + 1));
      }
      holds_upper = i < j;
      if (i < j) {
        std::swap(i, j);
        value = header_.mirror(value);
      }
    }
    listed.emplace_back(Position{.col = j, .row = i}, value);
  }
  merge(std::move(listed), entries, path());
}

template <class T>
T MatrixMarketReader::read_value(Fields& fields, Index i, Index j) const {
  T value = header_.field == Field::pattern ? 1 : fields.number("value");
  if constexpr (is_complex<T>) {
    if (header_.field == Field::complex) value.imag(fields.number("imaginary part"));
  }
  fields.finish(describe_entry(header_));
  if (i == j && value != header_.mirror(value)) {
    const bool hermitian = header_.symmetry == Symmetry::hermitian;
    // Rounding leaves a trace of an imaginary part on the diagonal of a computed B^H B.
    if (hermitian && std::abs(std::imag(value)) <= symmetry_tolerance * std::abs(value)) {
      return std::real(value);
    }
    lines_.fail(
        fmt::format("entry ({0}, {0}) must be {1}", i + 1,
                    hermitian ? "real in a Hermitian matrix" : "zero in a skew-symmetric matrix"));
  }
  return value;
}

std::optional<Fields> MatrixMarketReader::next_line() {
  while (const std::optional<std::string_view> line = lines_.next()) {
    const Fields fields(lines_, *line);
    if (!fields.empty() && !fields.starts_with('%')) return fields;
  }
  return std::nullopt;
}

Fields MatrixMarketReader::next_entry(std::size_t read_so_far) {
  lines_.note_item();
  if (const std::optional<Fields> fields = next_line()) return *fields;
  lines_.fail(fmt::format("the file is truncated: it ends after {} of {} entries", read_so_far,
                          header_.count));
}

template Entries<double> MatrixMarketReader::read();
template Entries<std::complex<double>> MatrixMarketReader::read();

}  // namespace tesela::io
