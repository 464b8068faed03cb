#pragma once

// Each `run` rewrites its formula until the view that it writes is plain column-major.

#include "algorithms/elementwise/kernels.hpp"

namespace tesela::algorithms {

/// C = alpha A B + beta C. `Result` is Out when beta is 0, so that C's old value need not travel.
template <class T, class Result = InOut<T>>
struct Gemm {
  static constexpr auto name = "gemm";
  static constexpr Role role = Role::update;
  static double flops(T /*alpha*/, In<T> a, In<T> /*b*/, T /*beta*/, Result c) {
    return real_flops<T>(2 * volume(c.rows, c.cols, a.cols));
  }
  static void run(auto& device, T alpha, View<const T> a, View<const T> b, T beta, View<T> c) {
    if (c.transposed) return run(device, alpha, b.transpose(), a.transpose(), beta, c.transpose());
    if (c.conjugated) {
      return run(device, conjugate(alpha), a.conjugate(), b.conjugate(), conjugate(beta),
                 c.conjugate());
    }
    blas::gemm<T>(device, alpha, a, b, beta, c);
  }
};

/// C = alpha A A^H + beta C, or the same with A^T, in the lower triangle
template <class T>
struct RankK {
  static constexpr auto name = "herk";
  static constexpr Role role = Role::update;
  static double flops(Symmetry /*symmetry*/, T /*alpha*/, In<T> a, T /*beta*/, InOut<T> c) {
    return real_flops<T>(volume(c.rows, c.rows + 1, a.cols));
  }
  static void run(auto& device, Symmetry symmetry, T alpha, View<const T> a, T beta, View<T> c) {
    if (c.conjugated != (c.transposed && symmetry == Symmetry::hermitian)) {
      a = a.conjugate();
      alpha = conjugate(alpha);
      beta = conjugate(beta);
    }
    blas::rank_k<T>(device, symmetry, c.transposed ? Uplo::upper : Uplo::lower, alpha, a, beta,
                    c.stored());
  }
};

/// C = alpha A B + (alpha A B)^H + beta C, or the same with ^T, in the lower triangle
template <class T>
struct Rank2K {
  static constexpr auto name = "her2k";
  static constexpr Role role = Role::update;
  static double flops(Symmetry /*symmetry*/, T /*alpha*/, In<T> a, In<T> /*b*/, T /*beta*/,
                      InOut<T> c) {
    return real_flops<T>(2 * volume(c.rows, c.rows, a.cols));
  }
  static void run(auto& device, Symmetry symmetry, T alpha, View<const T> a, View<const T> b,
                  T beta, View<T> c) {
    if (c.conjugated) {
      return run(device, symmetry, conjugate(alpha), a.conjugate(), b.conjugate(), conjugate(beta),
                 c.conjugate());
    }
    if (!c.transposed) return blas::rank_2k<T>(device, symmetry, Uplo::lower, alpha, a, b, beta, c);
    blas::rank_2k<T>(device, symmetry, Uplo::upper, alpha, b.transpose(), a.transpose(), beta,
                     c.stored());
  }
};

/// B = alpha B A or, if it solves, alpha B A^-1, for triangular A
template <class T, bool solves>
struct ByTriangle {
  static constexpr auto name = solves ? "trsm" : "trmm";
  static constexpr Role role = solves ? Role::panel : Role::update;
  static double flops(Uplo /*uplo*/, Diag /*diag*/, T /*alpha*/, In<T> /*a*/, InOut<T> b) {
    return real_flops<T>(volume(b.rows, b.cols, b.cols));
  }
  static void run(auto& device, Uplo uplo, Diag diag, T alpha, View<const T> a, View<T> b) {
    if (b.conjugated)
      return run(device, uplo, diag, conjugate(alpha), a.conjugate(), b.conjugate());
    const Side side = b.transposed ? Side::left : Side::right;
    if (b.transposed) {
      uplo = opposite(uplo);
      a = a.transpose();
    }
    if constexpr (solves) {
      blas::trsm<T>(device, side, uplo, diag, alpha, a, b.stored());
    } else {
      blas::trmm<T>(device, side, uplo, diag, alpha, a, b.stored());
    }
  }
};

template <class T>
using Trmm = ByTriangle<T, false>;
template <class T>
using Trsm = ByTriangle<T, true>;

}  // namespace tesela::algorithms
