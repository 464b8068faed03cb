#pragma once

// The words and figures that the commands print.

#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <tesela/solve.hpp>

#include "perf/bench/bench.hpp"

namespace tesela::cli {

/// The words for an option's values, on the command line and in reports.
template <class Value>
using Names = std::vector<std::pair<std::string, Value>>;

inline const Names<bench::Type> type_names{
    {"s", bench::Type::s}, {"d", bench::Type::d}, {"c", bench::Type::c}, {"z", bench::Type::z}};
inline const Names<Method> method_names{{"auto", Method::automatic},
                                        {"cholesky", Method::cholesky},
                                        {"lu", Method::lu},
                                        {"qr", Method::qr}};
inline const Names<Uplo> triangle_names{{"lower", Uplo::lower}, {"upper", Uplo::upper}};
inline const Names<bench::Memory> memory_names{{"host", bench::Memory::host},
                                               {"pinned", bench::Memory::pinned},
                                               {"device", bench::Memory::device}};
inline const Names<bench::Interface> interface_names{{"cpp", bench::Interface::cpp},
                                                     {"drop-in", bench::Interface::drop_in}};

template <class Value>
Value value_of(const Names<Value>& names, const std::string& word) {
  return std::map<std::string, Value>(names.begin(), names.end()).at(word);
}

template <class Value>
std::string name_of(const Names<Value>& names, Value value) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  throw Error("a value has no name");
}

inline double gflops(double flops, double seconds) {
  return seconds > 0 ? flops / seconds / 1e9 : 0;
}

/// Throws if it cannot.
void print_text(const std::string& text, std::FILE* stream);

std::string labelled(std::string_view label, std::string_view text);
std::string duration(double seconds);
/// With two decimals, or as many as show a tiny one.
std::string ratio_text(double ratio);

}  // namespace tesela::cli
