#pragma once

// Products with a triangle that fits in cache. Each tile takes only the terms that it reaches, from
// a copy of its panel of B.

#include "blas/cpu/simd/multiply.hpp"

namespace tesela::blas::simd::TESELA_LEVEL {

/// Packs a triangle, with zeros in the rest of each panel's diagonal block.
template <Index Size, class T>
Panels<T, Size> pack_triangle(Uplo uplo, Diag diag, const ConstView<T>& a, T* buffer) {
  const bool lower = uplo == Uplo::lower;
  for (Index i = 0; i < a.rows; i += Size) {
    T* const panel = buffer + i / Size * Panels<T, Size>::packed_stride(a.cols);
    const Index rows = std::min(Size, a.rows - i);
    const Index first = lower ? 0 : i + rows;
    const Index count = lower ? i : a.cols - first;
    if (count > 0) copy_to(a.block(i, first, rows, count), panel + first * Size, Size, Tail::exact);
    std::fill_n(panel + i * Size, rows * Size, T(0));
    const ConstView<T> block = a.block(i, i, rows, rows);
    const auto entry = [&](Index row, Index col) {
      return a.conjugated ? conjugate(*block.address(row, col)) : *block.address(row, col);
    };
    for (Index j = 0; j < rows; ++j) {
      T* const column = panel + (i + j) * Size;
      for (Index k = lower ? j + 1 : 0; k < (lower ? rows : j); ++k) column[k] = entry(k, j);
      column[j] = diag == Diag::unit ? T(1) : entry(j, j);
    }
  }
  return Panels<T, Size>::packed(buffer, a.cols);
}

/// The columns in which some rows of a triangle of order n have entries.
struct Reach {
  Reach(Uplo uplo, Index n, Index row, Index rows)
      : first(uplo == Uplo::lower ? 0 : row), count(uplo == Uplo::lower ? row + rows : n - row) {}
  Index first;
  Index count;
};

template <class T>
void multiply_from_left(Cpu& cpu, Uplo uplo, Diag diag, T alpha, ConstView<T> a, View<T> b) {
  const Index n = a.rows;
  const Scratch<T> buffer(cpu, LeftPanels<T>::packed_size(n, n), 1);
  const Scratch<T> old(cpu, round_up(n, width<T>), tile_cols<T>);
  const LeftPanels<T> left = pack_triangle<tile_rows<T>>(uplo, diag, a, buffer.data);
  for (Index j = 0; j < b.cols; j += tile_cols<T>) {
    const Index cols = std::min(tile_cols<T>, b.cols - j);
    copy_to<T>(b.block(0, j, n, cols), old.data, old.ld, Tail::padded);
    for (Index i = 0, rows = 0; i < n; i += rows) {
      rows = rows_of_tile<T>(i, n);
      if (j + 2 * tile_cols<T> <= b.cols) prefetch<T>(b.block(i, j + cols, rows, cols));
      const Reach terms(uplo, n, i, rows);
      const Factors<T> factors{terms.count,
                               left.address(i, terms.first),
                               left.col_stride,
                               old.data + terms.first,
                               1,
                               old.ld,
                               false};
      sized<MultiplyTile, T>(rows, cols)(factors, alpha, false, b.address(i, j), b.ld, rows);
    }
  }
}

template <class T>
void multiply_from_right(Cpu& cpu, Uplo uplo, Diag diag, T alpha, ConstView<T> a, View<T> b) {
  const Index n = a.rows;
  const Scratch<T> buffer(cpu, RightPanels<T>::packed_size(n, n), 1);
  const Scratch<T> old(cpu, tile_rows<T>, n);
  const auto right = pack_triangle<tile_cols<T>>(opposite(uplo), diag, a.transpose(), buffer.data);
  for (Index i = 0, rows = 0; i < b.rows; i += rows) {
    rows = rows_of_tile<T>(i, b.rows);
    pack_left<T>(b.block(i, 0, rows, n), old.data);
    for (Index j = 0; j < n; j += tile_cols<T>) {
      const Index cols = std::min(tile_cols<T>, n - j);
      if (i + 2 * tile_rows<T> <= b.rows) prefetch<T>(b.block(i + rows, j, rows, cols));
      const Reach terms(opposite(uplo), n, j, cols);
      const Factors<T> factors{terms.count,
                               old.address(0, terms.first),
                               old.ld,
                               right.address(j, terms.first),
                               right.col_stride,
                               1,
                               false};
      sized<MultiplyTile, T>(rows, cols)(factors, alpha, false, b.address(i, j), b.ld, rows);
    }
  }
}

template <class T>
void multiply_triangle(Cpu& cpu, Side side, Uplo uplo, Diag diag, T alpha, ConstView<T> a,
                       View<T> b) {
  (side == Side::left ? multiply_from_left<T> : multiply_from_right<T>)(cpu, uplo, diag, alpha, a,
                                                                        b);
}

}  // namespace tesela::blas::simd::TESELA_LEVEL
