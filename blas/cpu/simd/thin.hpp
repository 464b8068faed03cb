#pragma once

// Products and triangular solves with one or two columns. Reading A is all their cost, so they read
// it once, in place, a few long runs at a time.

#include "blas/cpu/simd/columns.hpp"
#include "blas/cpu/simd/dots.hpp"

namespace tesela::blas::simd::TESELA_LEVEL {

template <class T>
constexpr int sweep_depth = 8 / parts<T>;

/// C += alpha A B, by `Depth` columns of A at a time from the p-th, then by fewer.
template <class T, int Cols, int Depth = sweep_depth<T>>
[[gnu::flatten]] void sweep(T alpha, const ConstView<T>& a, const ConstView<T>& b, T* c, Index c_ld,
                            Index p = 0) {
  const Index ld = a.ld;
  const bool conjugated = a.conjugated;
  for (; p + Depth <= a.cols; p += Depth) {
    std::array<std::array<T, Depth>, Cols> x;
    TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
      TESELA_UNROLL for (int k = 0; k < Depth; ++k) x[j][k] = alpha * entry(b, p + k, j);
    }
    const T* columns = a.data + p * ld;
    for_each_aligned_vector(columns, a.rows, [&](Index i, Index count) {
      std::array<Vector<T>, Depth> v;
      TESELA_UNROLL for (int k = 0; k < Depth; ++k) v[k] = load(columns + k * ld + i, count);
      TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
        // From zero, there is only one way to fuse these, so short vectors round as whole ones do.
        Vector<T> by_real{};
        Vector<T> by_imaginary{};
        TESELA_UNROLL for (int k = 0; k < Depth; ++k) {
          by_real += v[k] * std::real(x[j][k]);
          by_imaginary += v[k] * std::imag(x[j][k]);
        }
        Vector<T> sum = load(c + j * c_ld + i, count) + conjugate_if<T>(conjugated, by_real);
        if (is_complex<T>)
          sum = add_imaginary<T>(sum, 1, conjugate_if<T>(conjugated, by_imaginary));
        store(c + j * c_ld + i, sum, count);
      }
    });
  }
  if constexpr (Depth > 1) sweep<T, Cols, 1>(alpha, a, b, c, c_ld, p);
}

/// C += alpha A B for an A that is not transposed.
template <class T>
void add_thin_product(T alpha, const ConstView<T>& a, const ConstView<T>& b, const View<T>& c) {
  Index j = 0;
  for (; j + 2 <= c.cols; j += 2) {
    sweep<T, 2>(alpha, a, b.block(0, j, b.rows, 2), c.address(0, j), c.ld);
  }
  if (j < c.cols) sweep<T, 1>(alpha, a, b.block(0, j, b.rows, 1), c.address(0, j), c.ld);
}

template <class T>
void sweeps(T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c) {
  for (Index j = 0; j < c.cols; ++j) scale(c.rows, beta, c.address(0, j));
  add_thin_product<T>(alpha, a, b, c);
}

/// B = A^-1 B for a triangle of at most `Size` rows, with each column held in registers.
template <class T, int Size>
[[gnu::always_inline]] inline void substitute_tile(Uplo uplo, Diag diag, ConstView<T> a,
                                                   View<T> b) {
  // An upper triangle is solved backwards, and in that order it is lower too.
  const Index step = uplo == Uplo::lower ? 1 : -1;
  const Index start = uplo == Uplo::lower ? 0 : a.rows - 1;
  const auto lower = [&](Index i, Index k) { return entry(a, start + step * i, start + step * k); };
  for (Index j = 0; j < b.cols; ++j) {
    T* column = b.address(start, j);
    std::array<T, Size> x{};
    TESELA_UNROLL for (int i = 0; i < Size; ++i) {
      if (i == a.rows) break;
      x[i] = column[step * i];
      TESELA_UNROLL for (int k = 0; k < i; ++k) x[i] -= lower(i, k) * x[k];
      if (diag == Diag::non_unit) x[i] *= T(1) / lower(i, i);
      column[step * i] = x[i];
    }
  }
}

template <class T>
void substitute(Uplo uplo, Diag diag, T alpha, ConstView<T> a, View<T> b) {
  constexpr int size = 8;
  const Index n = a.rows;
  const bool forward = uplo == Uplo::lower;
  const auto rows = [&](Index first, Index count) { return b.block(first, 0, count, b.cols); };
  for (Index j = 0; j < b.cols; ++j) scale(n, alpha, b.address(0, j));
  for (Index solved = 0; solved < n; solved += size) {
    const Index count = std::min<Index>(size, n - solved);
    const Index unsolved = n - solved - count;
    const Index k = forward ? solved : unsolved;
    if (a.transposed && solved > 0) {
      const Index first = forward ? 0 : k + count;
      dots<T>(-1, a.block(k, first, count, solved), rows(first, solved), 1, rows(k, count));
    }
    substitute_tile<T, size>(uplo, diag, a.block(k, k, count, count), rows(k, count));
    if (!a.transposed && unsolved > 0) {
      const Index first = forward ? k + count : 0;
      add_thin_product<T>(-1, a.block(first, k, unsolved, count), rows(k, count),
                          rows(first, unsolved));
    }
  }
}

}  // namespace tesela::blas::simd::TESELA_LEVEL
