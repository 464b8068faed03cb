#pragma once

// The loops that are compiled once for each level of vector instructions. The files in blas/cpu/
// reduce every kernel to these.

#include "blas/cpu/cpu.hpp"

namespace tesela::blas::simd {

/// The entries of a result that are computed.
enum class Shape : char { full, lower, upper };

template <class T>
struct Kernels {
  /// B = A
  void (*copy)(ConstView<T> a, View<T> b);
  /// C = alpha A B + beta C. For a triangle, a B with A's address is its transpose or adjoint.
  void (*multiply)(Cpu& cpu, Shape shape, T alpha, ConstView<T> a, ConstView<T> b, T beta,
                   View<T> c);
  /// The same by dot products, which suits a thin C. A is transposed and B is not.
  void (*dots)(T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c);
  /// The same by sums of columns, which suits a thin C too. A is not transposed.
  void (*sweeps)(T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c);
  /// `trmm` for a triangle that fits in cache
  void (*multiply_triangle)(Cpu& cpu, Side side, Uplo uplo, Diag diag, T alpha, ConstView<T> a,
                            View<T> b);
  /// B = alpha B A^-1 for a triangle that fits in cache. B may be transposed.
  void (*solve)(Cpu& cpu, Uplo uplo, Diag diag, T alpha, ConstView<T> a, View<T> b);
  /// B = alpha A^-1 B for a thin B
  void (*substitute)(Uplo uplo, Diag diag, T alpha, ConstView<T> a, View<T> b);
  /// `potrf` of a lower triangle that fits in cache. It may be transposed.
  Index (*cholesky)(Cpu& cpu, View<T> a);
  /// y = alpha x + beta y. With beta 0, y is not read, and may be x.
  void (*add)(Index length, T alpha, const T* x, T beta, T* y);
  /// Exchanges x and y.
  void (*swap)(Index length, T* x, T* y);
  /// y -= A x for a plain A. Returns the index of the first y with the largest |re| + |im|.
  Index (*eliminate)(ConstView<T> a, const T* x, T* y);
  /// The norms of the rows of `scale` A. Squares may overflow or vanish on the way.
  void (*norms)(Reduction reduction, ConstView<T> a, double scale, double* found);
};

template <class T, Level L>
const Kernels<T>& kernels_at();

template <class T>
const Kernels<T>& kernels([[maybe_unused]] const Cpu& cpu) {
#ifdef __x86_64__
  if (cpu.level() == Level::avx512) return kernels_at<T, Level::avx512>();
  if (cpu.level() == Level::avx2) return kernels_at<T, Level::avx2>();
#endif
  return kernels_at<T, Level::baseline>();
}

constexpr Index divide_up(Index n, Index step) { return (n + step - 1) / step; }
constexpr Index round_up(Index n, Index step) { return divide_up(n, step) * step; }

/// Where a recursion splits `n` > 8, so that the first part fills whole vectors and tiles.
constexpr Index half(Index n) { return round_up(n / 2, n > 32 ? 16 : 8); }

}  // namespace tesela::blas::simd
