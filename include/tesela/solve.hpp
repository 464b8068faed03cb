#pragma once

// Solvers that choose the method and check the answer. They leave A and B as they are, and work on
// a copy of A in the same memory or on the same grid.

#include <type_traits>

#include <tesela/matrix.hpp>

namespace tesela {

enum class Method : char { automatic, cholesky, lu, qr };

struct Report {
  Method method = Method::automatic;  ///< the one that gave the answer
  /// |b - A x| / (|A| |x| + |b|) in the infinity norm, for the worst column. With more rows than
  /// columns, only the part of r = b - A x in the range of A counts, or |A^H r| / (|A| |r|) if
  /// less.
  double backward_error = 0;
  double condition = 1;          ///< of the equilibrated A, estimated in the one norm
  double residual_norm = 0;      ///< |B - A X| in the Frobenius norm
  bool mixed_precision = false;  ///< whether the factors were in a lower precision
  int refinements = 0;           ///< solves with the factors after the first
};

template <Scalar T>
struct Solution : Report {
  Matrix<T> x;  ///< where B is
};

/// A is singular, or so near it that no digit of a solution could be trusted.
class TESELA_API SingularMatrix : public Error {
public:
  using Error::Error;
};

template <class T>
TESELA_API Solution<T> solve_system(const Input<T>& a, const Input<T>& b, Method method);

/// Solves A X = B: by Cholesky if A is Hermitian and positive definite, else by LU if it is square
/// and the elimination is stable, else by QR as `least_squares` does. Throws SingularMatrix if the
/// reciprocal condition after equilibration is below epsilon, and Error if an entry is not finite
/// or a given method does not suit A.
template <class A, class B>
auto solve(const Matrix<A>& a, const Matrix<B>& b, Method method = Method::automatic) {
  return solve_system<std::remove_const_t<A>>(a, b, method);
}

/// The X with the least |A X - B| or, with fewer rows than columns, the least X with A X = B.
/// Throws SingularMatrix unless A has full rank.
template <class A, class B>
auto least_squares(const Matrix<A>& a, const Matrix<B>& b) {
  return solve(a, b, Method::qr);
}

}  // namespace tesela
