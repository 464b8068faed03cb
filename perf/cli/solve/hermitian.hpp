#pragma once

// Finds the entry that keeps a file's matrix from being Hermitian.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "interfaces/io/entries.hpp"

namespace tesela::cli {

inline std::string show(double x) { return fmt::format("{}", x); }
inline std::string show(std::complex<double> z) {
  return fmt::format("{}{:+}i", z.real(), z.imag());
}

/// Throws, naming an entry, unless the matrix equals its adjoint but for rounding.
template <class T>
void require_hermitian(const io::Entries<T>& a, const std::string& path) {
  std::vector<double> scales(a.header.rows);
  for (Index i = 0; i < a.header.rows; ++i) scales[i] = std::sqrt(std::abs(a.at(i, i)));
  a.for_each([&](Index i, Index j, T value) {
    const T mirror = a.at(j, i);
    const double scale = std::max(std::abs(value), scales[i] * scales[j]);
    if (std::abs(value - blas::conjugate(mirror)) <= io::symmetry_tolerance * scale) return;
    throw Error(fmt::format(
        "{}: the matrix is not {}, as Cholesky needs: entry ({}, {}) is {}{}", path,
        a.header.field == io::Field::complex ? "Hermitian" : "symmetric", i + 1, j + 1, show(value),
        i == j ? "" : fmt::format(" and entry ({}, {}) is {}", j + 1, i + 1, show(mirror))));
  });
}

}  // namespace tesela::cli
