// Least squares, with LAPACK's scaling of extreme entries.

#include "interfaces/lapack/exports.hpp"
#include "interfaces/lapack/norms.hpp"
#include "interfaces/lapack/qr.hpp"

namespace tesela::lapack {
namespace {

/// A = 2^exponent A, in one part
template <class T>
void shift(int exponent, View<T> a, Part part = Part::all) {
  if (exponent == 0) return;
  // The whole factor may be out of range.
  const Real<T> first = std::ldexp(Real<T>(1), exponent / 2);
  const Real<T> second = std::ldexp(Real<T>(1), exponent - exponent / 2);
  for_each_entry(a, part, Diag::non_unit,
                 [&](Index i, Index j) { *a.address(i, j) = *a.address(i, j) * first * second; });
}

/// The shift that keeps entries up to `largest` from overflow and underflow. Usually 0.
template <class T>
int shift_into_range(double largest) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr double small = Limits::min() / Limits::epsilon();
  if (largest == 0 || !std::isfinite(largest)) return 0;
  return std::ilogb(std::clamp(largest, small, 1 / small)) - std::ilogb(largest);
}

/// Solves op(A) X = B by the least residual or the least X. Returns `info`.
template <class T>
Index least_squares(Kind kind, Op op, View<T> a, View<T> b) {
  const View<T> tall = upright(kind, a);
  const Index n = tall.cols;
  // libtesela would give a square array by rows the other kind of factors.
  const bool suits = a.rows != a.cols || !a.transposed;
  const double cost = volume(2, tall.rows, n, n) + cost_of_reflecting(n, tall.rows, b.cols);
  Index info = 0;
  if (suits && offload_solver(cost, b, info, TESELA_ENTRY(gels), with_op(op, a))) return info;

  const Workspace<T> tau(n, 1);
  factor(kind, a, tau.view());
  const View<T> r = tall.block(0, 0, n, n);
  if (const Index zero = Serial<T>::zero_pivot(r)) return zero;
  const auto solve = [&](Uplo uplo, View<T> triangle) {
    const View<T> top = b.block(0, 0, n, b.cols);
    if (!offload_if_large<T>(volume(n, n, b.cols), TESELA_ENTRY(trtrs), uplo, Diag::non_unit,
                             triangle, top, &info)) {
      Serial<T>::trsm(Side::left, uplo, Diag::non_unit, 1, triangle, top);
    }
  };
  if ((op == Op::none) == (kind == Kind::qr)) {
    // X = R^-1 Q^H B
    multiply_by_q(Kind::qr, Side::left, Op::adjoint, tall, tau.view(), b);
    solve(Uplo::upper, r);
  } else {
    // X = Q [R^-H B; 0]
    solve(Uplo::lower, r.adjoint());
    Serial<T>::fill(Part::all, 0, 0, b.block(n, 0, b.rows - n, b.cols));
    multiply_by_q(Kind::qr, Side::left, Op::none, tall, tau.view(), b);
  }
  return info;
}

template <class T>
Int gels(const Caller& caller, Op op, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* work,
         Int lwork) {
  require_one_of(1, op, Op::none, adjoint_op<T>);
  require(2, m >= 0);
  require(3, n >= 0);
  require(4, nrhs >= 0);
  const auto matrix = caller.matrix(5, a, m, n, lda);
  const auto whole = caller.result(7, b, std::max(m, n), nrhs, ldb);
  const auto given = whole.block(0, 0, op == Op::none ? m : n, nrhs);
  const auto x = whole.block(0, 0, op == Op::none ? n : m, nrhs);
  caller.refuse_nan(7, given);
  const Index steps = std::min(m, n);
  if (caller.only_asks_for_workspace(9, work, lwork, steps + std::max<Index>(steps, nrhs)) ||
      whole.empty()) {
    return 0;
  }
  const double largest = general_norm<T>(Norm::max, matrix);
  if (largest == 0) {
    Serial<T>::fill(Part::all, 0, 0, whole);
    return 0;
  }

  const Kind kind = m >= n ? Kind::qr : Kind::lq;
  const int shift_of_a = shift_into_range<T>(largest);
  const int shift_of_b = shift_into_range<T>(general_norm<T>(Norm::max, given));
  shift(shift_of_a, matrix);
  shift(shift_of_b, given);
  const Index info = least_squares(kind, op, matrix, whole);
  shift(-shift_of_a, upright(kind, matrix), Part::upper);
  if (info != 0) {
    shift(-shift_of_b, given);
    return static_cast<Int>(info);
  }
  shift(shift_of_a - shift_of_b, x);
  shift(-shift_of_b, whole.block(x.rows, 0, whole.rows - x.rows, nrhs));
  return 0;
}

}  // namespace

TESELA_ALL(TESELA_LAPACK, gels, 10, 8)

}  // namespace tesela::lapack
