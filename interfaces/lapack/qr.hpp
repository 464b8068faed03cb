#pragma once

// What the orthogonal factorizations and least squares share. The LQ factorization of A is the QR
// factorization of A^H.

#include "interfaces/lapack/workspace.hpp"

namespace tesela::lapack {

enum class Kind : char { qr, lq };

/// The view of A in which the reflectors are columns.
template <class T>
View<T> upright(Kind kind, View<T> a) {
  return kind == Kind::qr ? a : a.adjoint();
}

/// Serially, reflectors are applied one by one, at a fraction of a product's rate.
inline double cost_of_reflecting(Index count, Index rows, Index cols) {
  return volume(16, count, rows, cols);
}

template <class T>
void factor(Kind kind, View<T> a, View<T> tau) {
  const auto entry = kind == Kind::qr ? TESELA_ENTRY(geqrf) : TESELA_ENTRY(gelqf);
  if (!a.empty() && !offload_if_large<T>(volume(2, a.rows, a.cols, tau.rows), entry, a, tau))
    Serial<T>::geqrf(upright(kind, a), tau);
}

template <class T>
void multiply_by_q(Kind kind, Side side, Op op, ConstView<T> a, ConstView<T> tau, View<T> c) {
  if (c.empty() || tau.empty()) return;
  const auto entry = kind == Kind::qr ? TESELA_ENTRY(unmqr) : TESELA_ENTRY(unmlq);
  if (!offload_if_large<T>(cost_of_reflecting(tau.rows, c.rows, c.cols), entry, side, op, a, tau,
                           c))
    Serial<T>::unmqr(side, (op != Op::none) == (kind == Kind::qr), upright(kind, a), tau, c);
}

}  // namespace tesela::lapack
