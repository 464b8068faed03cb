#pragma once

// What the routines on square systems share.

#include <span>
#include <utility>

#include "interfaces/lapack/workspace.hpp"

namespace tesela::lapack {

/// The first arguments of the routines that take a triangle alone.
template <class T>
View<T> triangle_of(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  require_option(1, uplo);
  require(2, n >= 0);
  return caller.matrix(3, a, n, n, lda, part_of(uplo));
}

/// The first arguments of the positive definite solvers: A and B.
template <class A, class B>
auto definite_system(const Caller& caller, Uplo uplo, Int n, Int nrhs, A* a, Int lda, B* b,
                     Int ldb) {
  require_option(1, uplo);
  require(2, n >= 0);
  require(3, nrhs >= 0);
  return std::pair{caller.matrix(4, a, n, n, lda, part_of(uplo)),
                   caller.matrix(6, b, n, nrhs, ldb)};
}

/// The same for the general ones, where `n` is argument number `first`.
template <class A, class B>
auto general_system(const Caller& caller, int first, Int n, Int nrhs, A* a, Int lda, B* b,
                    Int ldb) {
  require(first, n >= 0);
  require(first + 1, nrhs >= 0);
  return std::pair{caller.matrix(first + 2, a, n, n, lda),
                   caller.matrix(first + 5, b, n, nrhs, ldb)};
}

/// The caller's pivots in 64 bits.
class Pivots : public Workspace<Index> {
public:
  explicit Pivots(Index count) : Workspace(count, 1) {}
  /// A stray one would reach outside the matrix.
  Pivots(int position, const Int* given, Index count) : Pivots(count) {
    for (Index i = 0; i < count; ++i) {
      require(position, given[i] >= 1 && given[i] <= count);
      view().data[i] = given[i];
    }
  }

  void write_to(Int* given) const {
    std::ranges::transform(std::span(view().data, view().rows), given,
                           [](Index pivot) { return static_cast<Int>(pivot); });
  }
};

template <class T>
Int solve_definite(Uplo uplo, View<T> a, View<T> x) {
  const double cost = volume(a.rows, a.rows, a.rows + 6 * x.cols) / 3;
  Index info = 0;
  if (!a.empty() && !offload_solver(cost, x, info, TESELA_ENTRY(posv), uplo, a)) {
    info = Serial<T>::potrf(uplo, a);
    if (info == 0 && !x.empty()) Serial<T>::potrs(uplo, a, x);
  }
  return static_cast<Int>(info);
}

template <class T>
Int solve_general(View<T> a, Int* ipiv, View<T> x) {
  if (a.empty()) return 0;
  const Pivots pivots(a.rows);
  const double cost = volume(a.rows, a.rows, a.rows + 2 * x.cols);
  Index info = 0;
  if (!offload_solver(cost, x, info, TESELA_ENTRY(gesv), a, pivots.view())) {
    info = Serial<T>::getrf(a, pivots.view());
    if (info == 0 && !x.empty()) Serial<T>::getrs(Op::none, a, pivots.view(), x);
  }
  pivots.write_to(ipiv);
  return static_cast<Int>(info);
}

}  // namespace tesela::lapack
