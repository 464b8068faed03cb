#include <boost/test/unit_test.hpp>

#include "tests/support/placed.hpp"

namespace tesela::test {
namespace {

/// The factor as a lower triangle, whichever was stored.
Dense lower_factor(Uplo uplo, const Dense& stored) {
  return uplo == Uplo::lower ? stored.triangle(uplo) : stored.triangle(uplo).adjoint();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cholesky)

BOOST_AUTO_TEST_CASE_TEMPLATE(factors_and_solves, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Uplo uplo : both_triangles) {
      const Index n = random.between(30, 70);
      const Dense a = random.positive_definite(n);
      const Dense b = random.matrix(n, random.between(1, 14));
      const Placed<T> factor(place, a.triangle(uplo, nan));
      const Placed<T> x(place, b);
      BOOST_TEST(posv(uplo, factor, x) == 0);

      const Dense stored = factor.read();
      const Dense l = lower_factor(uplo, stored);
      BOOST_TEST(ratio<T>(l * l.adjoint() - a, a.norm(), n) < threshold);
      BOOST_TEST((stored == stored.triangle(uplo, nan)));
      BOOST_TEST(ratio<T>(a * x.read() - b, a.norm() * x.read().norm(), n) < threshold);

      const Viewed<T> again(place, b, any_view(random));
      potrs(uplo, factor, again);
      BOOST_TEST(ratio<T>(a * again.read() - b, a.norm() * again.read().norm(), n) < threshold);
    }
  });
}

BOOST_AUTO_TEST_CASE(calls_chain_without_waiting) {
  on_every_place([](const Place& place) {
    constexpr Index n = 37;
    const Placed<double> a(place, filled(n, n, nan));
    const Placed<double> b(place, minimum_matrix(n).block(0, 0, n, 2));
    // The second round must not see a tile that the first left behind.
    for (const double root : {1.0, 2.0}) {
      Future made = async::generate(
          [&](Index i, Index j) { return root * root * static_cast<double>(std::min(i, j) + 1); },
          a);
      Future factored = async::potrf(Uplo::lower, a);
      Future first_columns = async::copy(a.block(0, 0, n, 2), b);
      BOOST_TEST(factored.wait() == 0);
      made.wait();
      first_columns.wait();
      BOOST_TEST((b.read().triangle(Uplo::lower) == filled(n, 2, root).triangle(Uplo::lower)));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_call_may_need_more_than_the_one_before_it_took) {
  on_every_place([](const Place& place) {
    constexpr Index n = 30;
    const Placed<double> a(place, minimum_matrix(n));
    const Placed<double> b(place, filled(n, n, nan));
    const Future factored = async::potrf(Uplo::lower, a.block(0, 0, 20, 20));
    copy(a, b);
    const Dense expected(n, n, [](Index i, Index j) {
      return i < 20 && i >= j ? 1 : static_cast<double>(std::min(i, j) + 1);
    });
    BOOST_TEST((b.read() == expected));
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
