#pragma once

// LAPACK's dsposv, zcposv, dsgesv and zcgesv: a factorization in single precision, and refinement
// of the solution in double. If that fails they factor in double, and only then is A changed.

#include <tesela/matrix.hpp>

namespace tesela {

struct Refinement {
  static constexpr int factorization_failed = -3;
  static constexpr int no_convergence = -31;

  Index info = 0;      ///< of the factorization in double precision, if there was one
  int iterations = 0;  ///< steps of refinement or, if negative, why A was factored in double
};

/// X = A^-1 B, for Hermitian positive definite A, in double or complex double
template <class T>
TESELA_API Refinement refined_posv(Uplo uplo, const Writable<T>& a, const Input<T>& b,
                                   const Writable<T>& x);

/// X = A^-1 B, in double or complex double. `pivots` gets those of the last factorization.
template <class T>
TESELA_API Refinement refined_gesv(const Writable<T>& a, const Matrix<Index>& pivots,
                                   const Input<T>& b, const Writable<T>& x);

}  // namespace tesela
