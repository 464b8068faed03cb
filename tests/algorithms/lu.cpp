#include <boost/test/unit_test.hpp>

#include "tests/support/placed.hpp"
#include "tests/support/residuals.hpp"

namespace tesela::test {

BOOST_AUTO_TEST_SUITE(lu)

BOOST_AUTO_TEST_CASE_TEMPLATE(factors_any_shape_with_partial_pivoting, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Dense& a : {random.matrix(random.between(25, 45), random.between(1, 24)),
                           random.matrix(random.between(1, 24), random.between(25, 40)),
                           ill_conditioned<T>(27, 27)}) {
      const Viewed<T> factors(place, a, any_view(random));
      const Column<Index> pivots(place, std::min(a.rows(), a.cols()));
      BOOST_TEST(getrf(factors, pivots) == 0);
      const Dense stored = factors.read();
      BOOST_TEST(lu_ratio<T>(a, stored, pivots.read()) < threshold);
      // LAPACK compares |re| + |im|, which lets a complex multiplier reach the root of 2.
      double largest = 0;
      for (Index j = 0; j < a.cols(); ++j) {
        for (Index i = j + 1; i < a.rows(); ++i)
          largest = std::max(largest, std::abs(stored(i, j)));
      }
      BOOST_TEST(largest <= (is_complex<T> ? 1.4143 : 1));
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solves_each_way, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    const Index n = random.between(20, 36);
    const Dense a = random.matrix(n, n);
    const Dense b = random.matrix(n, random.between(1, 10));
    const Placed<T> factors(place, a);
    const Column<Index> pivots(place, n);
    const auto check = [&](Op op, const Dense& x) {
      BOOST_TEST(ratio<T>(apply(op, a) * x - b, a.norm() * x.norm(), n) < threshold);
    };
    const Placed<T> first(place, b);
    BOOST_TEST(gesv(factors, pivots, first) == 0);
    check(Op::none, first.read());
    for (const Op op : every_op) {
      const Viewed<T> x(place, b, any_view(random));
      getrs(op, factors, pivots, x);
      check(op, x.read());
    }
  });
}

BOOST_AUTO_TEST_CASE(swaps_rows_by_any_pivots) {
  Random random(false);
  on_every_place([&](const Place& place) {
    const Dense a = random.matrix(33, 19);
    std::vector<Index> pivots(25);
    for (Index& pivot : pivots) pivot = random.between(1, a.rows());
    const auto given = Input<Index>::on_host(pivots.data(), 25, 1, 25);
    const Viewed<double> swapped(place, a, any_view(random));
    laswp(Direction::forward, given, swapped);
    BOOST_TEST((swapped.read() == swap_rows(a, pivots)));
    laswp(Direction::backward, given, swapped);
    BOOST_TEST((swapped.read() == a));
    pivots[7] = 34;
    BOOST_CHECK_THROW(laswp(Direction::forward, given, swapped), Error);
  });
}

BOOST_AUTO_TEST_CASE(only_an_empty_matrix_needs_no_pivots) {
  on_every_place([](const Place& place) {
    const Matrix<Index> none(0, 1);
    BOOST_TEST(getri(Placed<double>(place, {}), none) == 0);
    BOOST_CHECK_THROW(getrf(Placed<double>(place, identity(2)), none), Error);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
