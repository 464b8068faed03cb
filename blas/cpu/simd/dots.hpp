#pragma once

// A product as dot products of contiguous columns. Nothing is packed.

#include "blas/cpu/simd/tile.hpp"

namespace tesela::blas::simd::TESELA_LEVEL {

/// The sum of products x y, from the sums of x times y and of x times y with its parts exchanged.
template <class T>
inline T finish_dot(const Vector<T>* sums, bool conjugate_x, bool conjugate_y) {
  if constexpr (is_complex<T>) {
    const T straight = total<T>(sums[0]);  // (re re, im im)
    const T crossed = total<T>(sums[1]);   // (re im, im re)
    const Real<T> x_sign = conjugate_x ? -1 : 1;
    const Real<T> y_sign = conjugate_y ? -1 : 1;
    return {straight.real() - x_sign * y_sign * straight.imag(),
            y_sign * crossed.real() + x_sign * crossed.imag()};
  } else {
    return total<T>(sums[0]);
  }
}

/// `count` scalars after `skip` zeros, and then zeros.
template <class T>
inline Vector<T> load_after(Index skip, const T* x, Index count) {
  if (count >= width<T>) return load(x);
  const Index begin = skip * bytes<T>;
  const Index end = begin + count * bytes<T>;
#if TESELA_VECTOR_BYTES == 64
  const auto v = _mm512_maskz_loadu_ps(mask(end) & ~mask(begin), x - skip);
#elif TESELA_VECTOR_BYTES == 32
  const auto v =
      _mm256_maskload_ps(reinterpret_cast<const float*>(x - skip), mask(end) & ~mask(begin));
#else
  Vector<float> v{};
  std::memcpy(reinterpret_cast<std::byte*>(&v) + begin, x, end - begin);
#endif
  return reinterpret_cast<Vector<T>>(v);
}

template <class T, int Rows, int Cols>
[[gnu::flatten]] void dot_tile(T alpha, const ConstView<T>& a, const ConstView<T>& b, T beta, T* c,
                               Index ld) {
  Tile<T, Cols * parts<T>, Rows> sums;
  TESELA_UNROLL for (auto& row : sums) { TESELA_UNROLL for (auto& sum : row) sum = Vector<T>{}; }
  for_each_aligned_vector(a.data, a.cols, [&](Index p, Index count) {
    // A short first vector takes the last lanes. Then alignment only rotates the lanes' sums, which
    // leaves their total the same to the bit.
    const Index skip = p + count < a.cols ? width<T> - count : 0;
    std::array<Vector<T>, Rows> x;
    TESELA_UNROLL for (int i = 0; i < Rows; ++i) {
      x[i] = load_after(skip, a.data + i * a.ld + p, count);
    }
    TESELA_UNROLL for (int j = 0; j < Cols * parts<T>; ++j) {
      Vector<T> y = load_after(skip, b.data + j / parts<T> * b.ld + p, count);
      if (j % parts<T> == 1) y = exchange<1>(y, Lanes<T>());
      TESELA_UNROLL for (int i = 0; i < Rows; ++i) sums[i][j] += x[i] * y;
    }
  });
  TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
    TESELA_UNROLL for (int i = 0; i < Rows; ++i) {
      T& entry = c[i + j * ld];
      const T dot = finish_dot<T>(&sums[i][j * parts<T>], a.conjugated, b.conjugated);
      entry = alpha * dot + (beta == T(0) ? T(0) : beta * entry);
    }
  }
}

/// `Rows` rows of C, in the widest tiles that fit.
template <class T, int Rows, int Cols = tile_cols<T> / 2>
inline void dot_rows(T alpha, const ConstView<T>& a, const ConstView<T>& b, T beta, T* c, Index ld,
                     Index j = 0) {
  for (; j + Cols <= b.cols; j += Cols) {
    dot_tile<T, Rows, Cols>(alpha, a, b.block(0, j, b.rows, Cols), beta, c + j * ld, ld);
  }
  if constexpr (Cols > 1) dot_rows<T, Rows, Cols / 2>(alpha, a, b, beta, c, ld, j);
}

template <class T>
void dots(T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c) {
  constexpr Index rows = 4;
  constexpr Index chunk = 16384 / bytes<T>;  // so that B stays in cache
  for (Index p = 0; p < a.cols; p += chunk, beta = 1) {
    const Index depth = std::min(chunk, a.cols - p);
    const ConstView<T> right = b.block(p, 0, depth, b.cols);
    Index i = 0;
    for (; i + rows <= c.rows; i += rows) {
      dot_rows<T, rows>(alpha, a.block(i, p, rows, depth), right, beta, c.data + i, c.ld);
    }
    for (; i < c.rows; ++i) {
      dot_rows<T, 1>(alpha, a.block(i, p, 1, depth), right, beta, c.data + i, c.ld);
    }
  }
}

}  // namespace tesela::blas::simd::TESELA_LEVEL
