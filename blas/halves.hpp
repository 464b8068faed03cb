#pragma once

// Routines on a triangle as two smaller ones, cut at `split`, with a product between them.

#include "blas/view.hpp"

namespace tesela::blas {

/// Half 1 of B's result depends on half 1 of B alone, and half 2 on both.
template <class T>
struct Halves {
  Halves(Index split, Side side, Uplo uplo, ConstView<T> a, View<T> b) : left(side == Side::left) {
    const bool forward = left == (uplo == Uplo::lower);
    const Index start1 = forward ? 0 : split;
    const Index start2 = forward ? split : 0;
    const Index n1 = forward ? split : a.rows - split;
    const Index n2 = a.rows - n1;
    a1 = a.block(start1, start1, n1, n1);
    a2 = a.block(start2, start2, n2, n2);
    between = left ? a.block(start2, start1, n2, n1) : a.block(start1, start2, n1, n2);
    b1 = left ? b.block(start1, 0, n1, b.cols) : b.block(0, start1, b.rows, n1);
    b2 = left ? b.block(start2, 0, n2, b.cols) : b.block(0, start2, b.rows, n2);
  }

  /// B2 = alpha times the share of B1 + beta B2
  template <class Device>
  void couple(Device& device, T alpha, T beta) const {
    left ? gemm<T>(device, alpha, between, b1, beta, b2)
         : gemm<T>(device, alpha, b1, between, beta, b2);
  }

  bool left;
  ConstView<T> a1;
  ConstView<T> a2;
  ConstView<T> between;
  View<T> b1;
  View<T> b2;
};

template <class T, class Device>
void trsm_by_halves(Device& device, Index split, Side side, Uplo uplo, Diag diag, T alpha,
                    ConstView<T> a, View<T> b) {
  const Halves<T> halves(split, side, uplo, a, b);
  trsm<T>(device, side, uplo, diag, alpha, halves.a1, halves.b1);
  halves.couple(device, -1, alpha);
  trsm<T>(device, side, uplo, diag, 1, halves.a2, halves.b2);
}

template <class T, class Device>
void trmm_by_halves(Device& device, Index split, Side side, Uplo uplo, Diag diag, T alpha,
                    ConstView<T> a, View<T> b) {
  const Halves<T> halves(split, side, uplo, a, b);
  trmm<T>(device, side, uplo, diag, alpha, halves.a2, halves.b2);
  halves.couple(device, alpha, 1);
  trmm<T>(device, side, uplo, diag, alpha, halves.a1, halves.b1);
}

/// The columns of B for a triangle on the left, or else its rows. They do not depend on each other.
template <class T>
struct Strips {
  Side side;
  View<T> b;

  [[nodiscard]] Index count() const { return side == Side::left ? b.cols : b.rows; }
  [[nodiscard]] View<T> some(Index first, Index length) const {
    return side == Side::left ? b.block(0, first, b.rows, length)
                              : b.block(first, 0, length, b.cols);
  }
};

/// potrf as two smaller ones, cut at `n1`.
template <class T, class Device>
Index potrf_by_halves(Device& device, Index n1, Uplo uplo, View<T> a) {
  const bool lower = uplo == Uplo::lower;
  const Index n2 = a.rows - n1;
  const View<T> a11 = a.block(0, 0, n1, n1);
  const View<T> a22 = a.block(n1, n1, n2, n2);
  const View<T> panel = lower ? a.block(n1, 0, n2, n1) : a.block(0, n1, n1, n2);
  if (const Index info = potrf<T>(device, uplo, a11)) return info;
  // L21 = A21 L11^-H, or U12 = U11^-H A12
  trsm<T>(device, lower ? Side::right : Side::left, opposite(uplo), Diag::non_unit, 1,
          a11.adjoint(), panel);
  // A22 -= L21 L21^H, or U12^H U12
  rank_k<T>(device, Symmetry::hermitian, uplo, -1, lower ? panel : panel.adjoint(), 1, a22);
  const Index info = potrf<T>(device, uplo, a22);
  return info == 0 ? 0 : n1 + info;
}

}  // namespace tesela::blas
