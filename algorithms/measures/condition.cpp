#include <tesela/measures.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <tesela/cholesky.hpp>

#include "algorithms/blas3/blas3.hpp"
#include "algorithms/measures/measures.hpp"

namespace tesela {

using namespace algorithms;

namespace {

/// Overwrites the columns of X with M X, or M^H X.
template <class T>
using Operator = std::function<void(bool adjoint, const Matrix<T>& x)>;

template <class T>
double column_sum(const Matrix<T>& x, Index col) {
  double sum = 0;
  for (const T entry : std::span(&x(0, col), x.rows()))
    sum += blas::magnitude<blas::Number<T>>(entry);
  return sum;
}

/// Hager's method as Higham refined it: climbs to the column of `scale` M with the largest sum.
/// The result is a lower bound, and nearly always within a factor of 3.
template <class T>
double estimate_one_norm(Index n, Real<T> scale, const Operator<T>& apply) {
  constexpr int most_steps = 4;
  const auto length = static_cast<Real<T>>(n);
  // The second column is for the matrices that mislead the climb. It rides with the first product.
  const Matrix<T> both(n, 2);
  for (Index i = 0; i < n; ++i) {
    both(i, 0) = scale / length;
    both(i, 1) = (i % 2 == 0 ? scale : -scale) *
                 (1 + static_cast<Real<T>>(i) / std::max<Real<T>>(length - 1, 1));
  }
  apply(false, both);
  const double alternating = column_sum(both, 1) / (1.5 * static_cast<double>(n));

  const Matrix<T> x = both.block(0, 0, n, 1);
  const std::span<T> entries(x.data(), n);
  const auto magnitude = [](T entry) { return blas::magnitude<blas::Number<T>>(entry); };
  double estimate = column_sum(x, 0);
  std::vector<T> signs;
  Index column = -1;
  for (int step = 0; step < most_steps && std::isfinite(estimate); ++step) {
    for (T& entry : entries)
      entry = (entry == T(0) ? T(1) : entry / static_cast<Real<T>>(magnitude(entry))) * scale;
    if (std::ranges::equal(entries, signs)) break;
    signs.assign(entries.begin(), entries.end());
    apply(true, x);
    const Index steepest = std::ranges::max_element(entries, {}, magnitude) - entries.begin();
    if (column >= 0 && magnitude(entries[steepest]) <= magnitude(entries[column])) break;
    column = steepest;
    std::ranges::fill(entries, T(0));
    entries[column] = scale;
    apply(false, x);
    const double sum = column_sum(x, 0);
    if (sum <= estimate) break;
    estimate = sum;
  }
  return blas::combine(Reduction::max, estimate, alternating);
}

template <class T>
double reciprocal_condition(const char* routine, Norm norm, const Input<T>& a, double norm_of_a,
                            const auto& invert) {
  require_square(routine, a);
  if (norm != Norm::one && norm != Norm::infinity)
    throw Error(std::string(routine) + ": the norm must be one or infinity");
  if (norm_of_a < 0) throw Error(std::string(routine) + ": the norm of A is negative");
  if (a.rows() == 0) return 1;
  if (std::isnan(norm_of_a)) return norm_of_a;
  if (norm_of_a == 0 || std::isinf(norm_of_a)) return 0;
  // The inverse of a tiny matrix would overflow, though its condition may be small.
  const auto scale = static_cast<Real<T>>(
      std::clamp<double>(norm_of_a, std::sqrt(std::numeric_limits<Real<T>>::min()), 1));
  const double estimate = runtime::together(runtime::grid_of(a), [&] {
    return estimate_one_norm<T>(a.rows(), scale, [&](bool adjoint, const Matrix<T>& x) {
      invert(adjoint != (norm == Norm::infinity), x);
    });
  });
  return estimate > 0 ? scale / norm_of_a / estimate : 0;  // a zero pivot leaves infinity or NaN
}

template <class T>
runtime::Work solve_work(const char* routine, const Matrix<T>& x) {
  return spreading({routine, 2 * volume(x.rows(), x.rows(), x.cols()), x.rows()});
}

}  // namespace

template <Scalar T>
double Measures<T>::gecon(Norm norm, const Input<T>& factors, double norm_of_a) {
  // The row swaps change no norm.
  return reciprocal_condition<T>(
      "gecon", norm, factors, norm_of_a, [&](bool adjoint, const Matrix<T>& x) {
        const auto body = [&](Call& call, const Tiled<T>& lu, const Tiled<T>& vectors) {
          const Tiled<T> seen = adjoint ? lu.adjoint() : lu;
          trsm(call, Side::left, Uplo::lower, adjoint ? Diag::non_unit : Diag::unit, 1, seen,
               vectors);
          trsm(call, Side::left, Uplo::upper, adjoint ? Diag::unit : Diag::non_unit, 1, seen,
               vectors);
        };
        run<T>(solve_work("gecon", x), body, factors, x).wait();
      });
}

template <Scalar T>
double Measures<T>::pocon(Uplo uplo, const Input<T>& factor, double norm_of_a) {
  return reciprocal_condition<T>(
      "pocon", Norm::one, factor, norm_of_a,
      [&](bool /*adjoint*/, const Matrix<T>& x) { potrs(uplo, factor, x); });
}

template <Scalar T>
double Measures<T>::trcon(Norm norm, Uplo uplo, Diag diag, const Input<T>& a) {
  return reciprocal_condition<T>(
      "trcon", norm, a, lantr(norm, uplo, diag, a), [&](bool adjoint, const Matrix<T>& x) {
        const auto body = [&](Call& call, const Tiled<T>& triangle, const Tiled<T>& vectors) {
          trsm(call, Side::left, adjoint ? opposite(uplo) : uplo, diag, 1,
               adjoint ? triangle.adjoint() : triangle, vectors);
        };
        run<T>(solve_work("trcon", x), body, Triangle{uplo, a}, x).wait();
      });
}

#define INSTANTIATE(T)                                               \
  template double Measures<T>::gecon(Norm, const Input<T>&, double); \
  template double Measures<T>::pocon(Uplo, const Input<T>&, double); \
  template double Measures<T>::trcon(Norm, Uplo, Diag, const Input<T>&);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
