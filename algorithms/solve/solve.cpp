#include <tesela/solve.hpp>

#include <cmath>
#include <limits>

#include <tesela/tesela.hpp>

#include "algorithms/measures/measures.hpp"
#include "algorithms/solve/factorization.hpp"
#include "algorithms/solve/refinement.hpp"
#include "algorithms/solve/seat.hpp"

namespace tesela {

using namespace algorithms;

namespace {

/// A X = B, and how well an X solves it.
template <class T>
class System {
public:
  System(const Input<T>& a, const Input<T>& b)
      : a_(a),
        b_(b),
        row_sums_(row_norms<T>("solve", Reduction::sum, a)),
        norm_of_a_(reduce(Reduction::max, row_sums_)),
        b_maxima_(column_maxima<T>(b)) {
    if (!std::isfinite(norm_of_a_))
      throw Error("solve: A has an entry, or a row sum, that is not finite");
    if (!std::isfinite(reduce(Reduction::max, b_maxima_)))
      throw Error("solve: B has an entry that is not finite");
  }

  /// Solves, and refines while that helps.
  Solution<T> solve(const Factorization<T>& factorization) const {
    constexpr int most_refinements = 3;
    const Matrix<T> residual = b_.similar(b_.rows(), b_.cols());
    Solution<T> best = assess(factorization, factorization.solve(b_), residual);
    for (int step = 0; step < most_refinements && best.backward_error > 4 * epsilon; ++step) {
      const Matrix<T> x = factorization.solve(residual);
      tesela::add(1, best.x, 1, x);
      Solution<T> refined = assess(factorization, x, residual);
      refined.refinements = step + 1;
      const bool halved = refined.backward_error < best.backward_error / 2;
      if (refined.backward_error < best.backward_error) best = refined;
      if (!halved) break;
    }
    best.condition = factorization.condition();
    return best;
  }

  /// Whether some columns of A mirror its rows. It is the cheap half of a test for symmetry.
  [[nodiscard]] bool looks_hermitian() const {
    if (!is_square(a_)) return false;
    const Index order = a_.rows();
    const Index count = std::min<Index>(order, 4);
    const Index first = (order - count) / 2;
    const Matrix<T> columns(order, count);
    const Matrix<T> rows(order, count);
    tesela::copy(a_.block(0, first, order, count), columns);
    tesela::copy(a_.block(first, 0, count, order).adjoint(), rows);
    tesela::add(1, columns, -1, rows);
    return lange(Norm::max, rows) <= 16 * epsilon * norm_of_a_;
  }

  /// Nothing if single precision cannot solve the system, or cannot show that A has full rank.
  std::optional<Solution<T>> solve_in_mixed_precision(Method method) const {
    RoughFactors<T> factors(a_, {}, norm_of_a_);
    if (!(method == Method::lu ? factors.factor_by_lu(row_sums_) : factors.factor_by_cholesky()))
      return {};
    const std::optional<Refined<T>> refined = refine(factors, b_, Proof::of_full_rank);
    if (!refined) return {};
    const Matrix<T> x = b_.similar(b_.rows(), b_.cols());
    tesela::copy(refined->x, x);
    Solution<T> solution = report(x, solution_maxima(refined->x), refined->residual,
                                  column_maxima<T>(refined->residual));
    solution.method = method;
    solution.condition = std::max(factors.condition(), refined->least_condition);
    solution.mixed_precision = true;
    solution.refinements = refined->steps;
    return solution;
  }

private:
  static constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

  static std::vector<double> solution_maxima(const Matrix<T>& x) {
    std::vector<double> maxima = column_maxima<T>(x);
    if (!std::isfinite(reduce(Reduction::max, maxima)))
      throw Error("solve: the solution overflows");
    return maxima;
  }

  /// `misses` holds the largest entry of the part of each residual that counts.
  Solution<T> report(const Matrix<T>& x, const std::vector<double>& x_maxima,
                     const Matrix<T>& residual, std::vector<double> misses) const {
    for (std::size_t j = 0; j < misses.size(); ++j) {
      if (misses[j] != 0) misses[j] /= norm_of_a_ * x_maxima[j] + b_maxima_[j];
    }
    if (a_.rows() > a_.cols()) allow_for_large_residuals(residual, misses);
    Solution<T> solution;
    solution.x = x;
    solution.backward_error = reduce(Reduction::max, misses);
    solution.residual_norm = lange(Norm::frobenius, residual);
    return solution;
  }

  Solution<T> assess(const Factorization<T>& factorization, const Matrix<T>& x,
                     const Matrix<T>& residual) const {
    const std::vector<double> x_maxima = solution_maxima(x);
    tesela::copy(b_, residual);
    tesela::gemm(-1, a_, x, 1, residual);
    if (a_.rows() <= a_.cols()) return report(x, x_maxima, residual, column_maxima<T>(residual));
    // Only the part of the residual in the range of A counts against a least-squares solution.
    const Matrix<T> projected = residual.similar(residual.rows(), residual.cols());
    tesela::gemm(1, a_, factorization.solve(residual), 0, projected);
    return report(x, x_maxima, residual, column_maxima<T>(projected));
  }

  /// The projection of a large residual is inexact, and then Stewart's bound is the tighter.
  void allow_for_large_residuals(const Matrix<T>& residual, std::vector<double>& errors) const {
    const std::vector<double> r_maxima = column_maxima<T>(residual);
    // Scaled first, since A^H r could overflow.
    const Scales<T> scales = scales_for<T>(r_maxima);
    const Matrix<T> scaled = residual.similar(residual.rows(), residual.cols());
    scale_both_sides(Scales<T>(residual.rows(), 1), residual, scales, scaled);
    const Matrix<T> gradient = residual.similar(a_.cols(), residual.cols());
    tesela::gemm(1, a_.adjoint(), scaled, 0, gradient);
    const std::vector<double> slopes = column_maxima<T>(gradient);
    const double norm_of_adjoint = lange(Norm::one, a_);
    for (std::size_t j = 0; j < errors.size(); ++j) {
      errors[j] = std::min(
          errors[j],
          slopes[j] == 0 ? 0 : slopes[j] / norm_of_adjoint / (r_maxima[j] * std::real(scales[j])));
    }
  }

  Input<T> a_;
  Input<T> b_;
  std::vector<double> row_sums_;
  double norm_of_a_;
  std::vector<double> b_maxima_;
};

template <class T>
Solution<T> try_methods(const Input<T>& a, const Input<T>& b, Method method) {
  const Seat<T> seat(a, {});
  const System<T> system(seat.matrix(), b);
  const bool automatic = method == Method::automatic;
  [[maybe_unused]] const bool mixed = seat.favours_refinement(b);
  std::optional<Factorization<T>> factorization;
  for (const Method candidate : {Method::cholesky, Method::lu, Method::qr}) {
    if (!automatic && candidate != method) continue;
    if (automatic && candidate == Method::cholesky && !system.looks_hermitian()) continue;
    if constexpr (!std::is_same_v<T, blas::Single<T>>) {
      // A named Cholesky factorization asks for symmetry entry by entry.
      if (mixed && (candidate == Method::lu || (automatic && candidate == Method::cholesky))) {
        factorization.reset();
        if (auto solution = system.solve_in_mixed_precision(candidate)) return *solution;
      }
    }
    if (!factorization) factorization.emplace(seat.matrix());
    const std::optional<std::string> objection = factorization->factor(candidate);
    if (objection && !automatic) throw Error(*objection);
    if (objection) continue;
    Solution<T> solution = system.solve(*factorization);
    solution.method = candidate;
    return solution;
  }
  throw Error("solve: no such method");
}

}  // namespace

template <class T>
Solution<T> solve_system(const Input<T>& a, const Input<T>& b, Method method) {
  require_shapes(a.rows() == b.rows(), "solve", "A and B must have the same rows", a, b);
  return runtime::together(runtime::grid_of(a, b), [&] { return try_methods<T>(a, b, method); });
}

#define INSTANTIATE(T) template decltype(solve_system<T>) solve_system<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
