#include <boost/test/unit_test.hpp>

#include "tests/support/placed.hpp"

namespace tesela::test {
namespace {

constexpr TileShape tile{8, 8};

/// diag(2^(step k)) for k = 0, 1, 2, 3, 4, 0, ...
Dense wild_scales(Index n, int step) {
  return {n, n, [&](Index i, Index j) {
            return i == j ? std::ldexp(1.0, step * static_cast<int>(i % 5)) : 0;
          }};
}

template <class T>
Solution<T> solve_at(const Place& place, const Dense& a, const Dense& b,
                     Method method = Method::automatic) {
  const Placed<T> matrix(place, a);
  const Placed<T> right(place, b);
  const Dense before[] = {matrix.read(), right.read()};
  Solution<T> solution = solve(matrix, right, method);
  BOOST_TEST((matrix.read() == before[0] && right.read() == before[1]));
  return solution;
}

double error_of(const Dense& x, const Dense& expected) {
  return (x - expected).norm() / expected.norm();
}

auto says(const char* words) {
  return [words](const Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  };
}

}  // namespace

BOOST_AUTO_TEST_SUITE(solvers)

BOOST_AUTO_TEST_CASE_TEMPLATE(pick_the_method_and_report, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place(tile, [&](const Place& place) {
    constexpr Index n = 18;
    constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
    const Dense x = random.matrix(n, 2);
    const std::pair<Dense, Method> cases[] = {
        {Dense(n, n, positive_definite_entries<T>(n, 100)), Method::cholesky},
        {random.positive_definite(n).with_diagonal(1), Method::lu},
        {Dense(30, n, conditioned_entries<T>(30, n, 100)), Method::qr}};
    for (const auto& [a, method] : cases) {
      const Solution<T> solution = solve_at<T>(place, a, a * x);
      BOOST_TEST((solution.method == method));
      BOOST_TEST(solution.backward_error < 10 * epsilon);
      BOOST_TEST((solution.condition > 5 && solution.condition < 1e4));
      BOOST_TEST(error_of(gathered(solution.x), x) < 30 * solution.condition * epsilon);
    }
  });
}

BOOST_AUTO_TEST_CASE(refuse_what_they_cannot_trust) {
  on_every_place(tile, [](const Place& place) {
    const Dense b = filled(12, 1, 1);
    const Dense nearly_singular(12, 12, conditioned_entries<double>(12, 12, 1e30));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, nearly_singular, b), SingularMatrix,
                          says("singular"));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, filled(12, 12, 1), b), SingularMatrix,
                          says("pivot 2"));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, filled(12, 3, 1), b), SingularMatrix,
                          says("rank-deficient"));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, identity(12).with_diagonal(nan), b), Error,
                          says("not finite"));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, filled(12, 12, 1), b, Method::cholesky), Error,
                          says("pivot 2"));
    BOOST_CHECK_EXCEPTION(
        solve_at<double>(place, minimum_matrix(12).triangle(Uplo::lower), b, Method::cholesky),
        Error, says("not symmetric"));
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, 1e-200 * identity(12), 1e200 * b), Error,
                          says("overflows"));
  });
}

BOOST_AUTO_TEST_CASE(solve_badly_scaled_systems) {
  Random random(false);
  on_every_place(tile, [&](const Place& place) {
    constexpr Index n = 17;
    const Dense x = random.matrix(n, 1);
    const Dense scales = wild_scales(n, 60);
    for (const Dense& a : {random.positive_definite(n), random.matrix(n, n)}) {
      const Solution<double> solution =
          solve_at<double>(place, scales * a * scales, scales * a * x);
      BOOST_TEST(error_of(scales * gathered(solution.x), x) < 1e-11);
    }
  });
}

BOOST_AUTO_TEST_CASE(scaling_does_not_change_which_solution_is_least) {
  Random random(false);
  on_every_place(tile, [&](const Place& place) {
    // With its rows scaled, A would have another least-squares solution, and A^T another least one.
    const Dense a = wild_scales(21, 2) * random.matrix(21, 9);
    const Dense scales = wild_scales(9, 50);
    const Dense b = random.matrix(21, 1);
    const Solution<double> fit = solve_at<double>(place, a * scales, b);
    const Dense residual = a * scales * gathered(fit.x) - b;
    BOOST_TEST((a.adjoint() * residual).norm() < 1e-12 * a.norm() * b.norm());
    BOOST_TEST(fit.residual_norm == std::sqrt((residual.adjoint() * residual).norm()),
               boost::test_tools::tolerance(1e-10));
    BOOST_TEST(fit.backward_error < 1e-14);

    const Dense least = a * random.matrix(9, 1);
    const Dense wide = scales * a.adjoint();
    BOOST_TEST(
        error_of(
            gathered(
                least_squares(Placed<double>(place, wide), Placed<double>(place, wide * least)).x),
            least) < 1e-11);
  });
}

BOOST_AUTO_TEST_CASE(least_squares_at_the_ends_of_the_range) {
  Random random(false);
  on_every_place(tile, [&](const Place& place) {
    const Dense x = random.matrix(10, 1);
    const Dense a = random.matrix(25, 10);
    for (const double size : {1e-200, 1e200}) {
      BOOST_TEST(error_of(gathered(solve_at<double>(place, size * a, size * a * x).x), x) < 1e-13);
    }
    const Dense ill(25, 10, conditioned_entries<double>(25, 10, 1e14));
    const Solution<double> solution = solve_at<double>(place, ill, ill * x);
    BOOST_TEST(solution.backward_error < 1e-15);
    BOOST_TEST(error_of(gathered(solution.x), x) < 0.05);
  });
}

BOOST_AUTO_TEST_CASE(turn_to_qr_when_elimination_blows_up) {
  Random random(false);
  on_every_place({16, 16}, [&](const Place& place) {
    constexpr Index n = 60;
    const Dense a(n, n, [](Index i, Index j) { return i == j || j == n - 1 ? 1 : i > j ? -1 : 0; });
    const Dense x = random.matrix(n, 1);
    const Solution<double> solution = solve_at<double>(place, a, a * x);
    BOOST_TEST((solution.method == Method::qr));
    BOOST_TEST(error_of(gathered(solution.x), x) < 1e-12);
    BOOST_CHECK_EXCEPTION(solve_at<double>(place, a, x, Method::lu), Error, says("unstable"));
  });
}

BOOST_AUTO_TEST_CASE(take_small_and_empty_systems_with_default_settings) {
  for (const Place& place : places()) {
    BOOST_TEST((gathered(solve_at<double>(place, filled(1, 1, -2), filled(1, 1, 6)).x) ==
                filled(1, 1, -3)));
    BOOST_TEST(error_of(gathered(solve_at<double>(place, minimum_matrix(70), minimum_matrix(70)).x),
                        identity(70)) < 1e-12);
    BOOST_TEST(solve_at<double>(place, {}, filled(0, 2, 0)).x.cols() == 2);
    BOOST_TEST(solve_at<double>(place, identity(3), filled(3, 0, 0)).backward_error == 0);
    BOOST_TEST(
        (gathered(solve_at<double>(place, filled(0, 3, 0), filled(0, 1, 0)).x) == filled(3, 1, 0)));
    BOOST_TEST(solve_at<double>(place, filled(4, 0, 0), filled(4, 1, 1)).residual_norm == 2);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
