// Estimates of the reciprocal condition.

#include "interfaces/lapack/exports.hpp"
#include "interfaces/lapack/norms.hpp"
#include "interfaces/lapack/systems.hpp"

namespace tesela::lapack {
namespace {

/// 1 / (|A| |A^-1|), where `solve` overwrites X with A^-1 X. For a tiny A, the inverse itself costs
/// less than an estimate of its norm.
template <class T>
double exact_reciprocal_condition(Norm norm, Index n, double norm_of_a, const auto& solve) {
  if (n == 0) return 1;
  if (std::isnan(norm_of_a)) return norm_of_a;
  if (norm_of_a == 0 || std::isinf(norm_of_a)) return 0;
  // The inverse of a matrix of tiny entries would overflow, though its condition may be small.
  const auto scale = static_cast<Real<T>>(
      std::clamp<double>(norm_of_a, std::sqrt(std::numeric_limits<Real<T>>::min()), 1));
  const Workspace<T> inverse(n, n);
  Serial<T>::fill(Part::all, 0, scale, inverse.view());
  solve(inverse.view());
  const double size = norm_on_this_thread<T>(norm, inverse.view());
  return size > 0 ? scale / norm_of_a / size : 0;  // a zero pivot leaves infinity or NaN
}

double cost_of_inverse(Index n) { return volume(n, n, 4 * n) + volume(cost_of_entry, n, n); }

template <class R>
void require_norm_of_a(const Caller& caller, int position, R norm_of_a) {
  caller.refuse_nan(position, column(&norm_of_a, 1));
  require(position, !(norm_of_a < 0));
}

template <class T>
Int gecon(const Caller& caller, Norm norm, Int n, const T* a, Int lda, Real<T> norm_of_a,
          Real<T>* rcond, void* /*work*/, void* /*more_work*/) {
  require_one_of(1, norm, Norm::one, Norm::infinity);
  require(2, n >= 0);
  const auto factors = caller.matrix(3, a, n, n, lda);
  require_norm_of_a(caller, 5, norm_of_a);
  double result = 0;
  if (!offload_if_large<T>(cost_of_inverse(n), TESELA_ENTRY(gecon), norm, factors, norm_of_a,
                           &result)) {
    // The row swaps change no norm.
    result = exact_reciprocal_condition<T>(norm, n, norm_of_a, [&](View<T> x) {
      Serial<T>::trsm(Side::right, Uplo::upper, Diag::non_unit, 1, factors, x);
      Serial<T>::trsm(Side::right, Uplo::lower, Diag::unit, 1, factors, x);
    });
  }
  *rcond = static_cast<Real<T>>(result);
  return 0;
}

template <class T>
Int pocon(const Caller& caller, Uplo uplo, Int n, const T* a, Int lda, Real<T> norm_of_a,
          Real<T>* rcond, void* /*work*/, void* /*more_work*/) {
  const auto factor = triangle_of(caller, uplo, n, a, lda);
  require_norm_of_a(caller, 5, norm_of_a);
  double result = 0;
  if (!offload_if_large<T>(cost_of_inverse(n), TESELA_ENTRY(pocon), uplo, factor, norm_of_a,
                           &result)) {
    result = exact_reciprocal_condition<T>(Norm::infinity, n, norm_of_a, [&](View<T> x) {
      Serial<T>::potrs(uplo, factor, x.transpose());
    });
  }
  *rcond = static_cast<Real<T>>(result);
  return 0;
}

template <class T>
Int trcon(const Caller& caller, Norm norm, Uplo uplo, Diag diag, Int n, const T* a, Int lda,
          Real<T>* rcond, void* /*work*/, void* /*more_work*/) {
  require_one_of(1, norm, Norm::one, Norm::infinity);
  require_option(2, uplo);
  require_option(3, diag);
  require(4, n >= 0);
  const auto triangle = caller.matrix(5, a, n, n, lda, part_of(uplo), diag);
  double result = 0;
  if (!offload_if_large<T>(cost_of_inverse(n), TESELA_ENTRY(trcon), norm, uplo, diag, triangle,
                           &result)) {
    const double norm_of_a = norm_on_this_thread<T>(norm, triangle, part_of(uplo), diag);
    result = exact_reciprocal_condition<T>(norm, n, norm_of_a, [&](View<T> x) {
      Serial<T>::trsm(Side::right, uplo, diag, 1, triangle, x);
    });
  }
  *rcond = static_cast<Real<T>>(result);
  return 0;
}

}  // namespace

TESELA_ALL(TESELA_LAPACK, gecon, 8, 6)
TESELA_ALL(TESELA_LAPACK, pocon, 8, 6)
TESELA_ALL(TESELA_LAPACK, trcon, 9, 7)

}  // namespace tesela::lapack
