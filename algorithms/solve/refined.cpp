#include <tesela/refined.hpp>

#include <cmath>

#include <tesela/tesela.hpp>

#include "algorithms/measures/measures.hpp"
#include "algorithms/solve/refinement.hpp"
#include "algorithms/solve/seat.hpp"

namespace tesela {

using namespace algorithms;

namespace {

/// Writes X if it succeeds. Returns LAPACK's ITER.
template <class T>
int refine_into(bool factored, const RoughFactors<T>& factors, const Input<T>& b,
                const Matrix<T>& x) {
  if (!factored) return Refinement::factorization_failed;
  if (b.cols() == 0) return 0;
  const std::optional<Refined<T>> refined = refine(factors, b, Proof::none);
  if (!refined) return Refinement::no_convergence;
  copy(refined->x, x);
  return refined->steps;
}

template <class T>
int try_cholesky(Uplo uplo, const Input<T>& a, const Input<T>& b, const Matrix<T>& x) {
  const Seat<T> seat(a, uplo);
  RoughFactors<T> factors(seat.matrix(), uplo, lanhe(Norm::infinity, uplo, seat.matrix()));
  return refine_into(factors.factor_by_cholesky(), factors, b, x);
}

template <class T>
int try_lu(const Input<T>& a, const Matrix<Index>& pivots, const Input<T>& b, const Matrix<T>& x) {
  const Seat<T> seat(a, {});
  const std::vector<double> sums = row_norms<T>("solve", Reduction::sum, seat.matrix());
  RoughFactors<T> factors(seat.matrix(), {}, reduce(Reduction::max, sums));
  const int steps = refine_into(factors.factor_by_lu(sums), factors, b, x);
  copy_pivots("refined_gesv", factors.pivots(), pivots, a.rows());
  return steps;
}

}  // namespace

template <class T>
Refinement refined_posv(Uplo uplo, const Writable<T>& a, const Input<T>& b, const Writable<T>& x) {
  require_system("refined_posv", a, b);
  require_same_shape("refined_posv", b, x);
  return runtime::together(runtime::grid_of(a, b, x), [&]() -> Refinement {
    const int steps = a.rows() == 0 ? 0 : try_cholesky<T>(uplo, a, b, x);
    if (steps >= 0) return {0, steps};
    if (const Index info = potrf(uplo, a)) return {info, steps};
    copy(b, x);
    potrs(uplo, a, x);
    return {0, steps};
  });
}

template <class T>
Refinement refined_gesv(const Writable<T>& a, const Matrix<Index>& pivots, const Input<T>& b,
                        const Writable<T>& x) {
  require_system("refined_gesv", a, b);
  require_same_shape("refined_gesv", b, x);
  return runtime::together(runtime::grid_of(a, b, x), [&]() -> Refinement {
    const int steps = a.rows() == 0 ? 0 : try_lu<T>(a, pivots, b, x);
    if (steps >= 0) return {0, steps};
    if (const Index info = getrf(a, pivots)) return {info, steps};
    copy(b, x);
    getrs(Op::none, a, pivots, x);
    return {0, steps};
  });
}

#define INSTANTIATE(T)                                \
  template decltype(refined_posv<T>) refined_posv<T>; \
  template decltype(refined_gesv<T>) refined_gesv<T>;
TESELA_FOR_EACH_DOUBLE(INSTANTIATE)

}  // namespace tesela
