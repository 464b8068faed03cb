#include <boost/test/unit_test.hpp>

#include "tests/support/placed.hpp"

namespace tesela::test {

BOOST_AUTO_TEST_SUITE(blas3)

BOOST_AUTO_TEST_CASE_TEMPLATE(multiplies, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Seen seen : every_view) {
      const Dense a = random.matrix(random.between(1, 40), random.between(1, 30));
      const Dense b = random.matrix(a.cols(), random.between(1, 30));
      const Dense c = random.matrix(a.rows(), b.cols());
      const Entry alpha = random.scalar();
      const Entry beta = random.scalar();
      const Viewed<T> left(place, a, seen);
      const Viewed<T> right(place, b, any_view(random));
      const Viewed<T> result(place, c, any_view(random));
      gemm(narrow<T>(alpha), left, right, narrow<T>(beta), result);
      BOOST_TEST(ratio<T>(result.read() - (alpha * (a * b) + beta * c),
                          a.norm() * b.norm() + c.norm(), 1) < threshold);
    }
  });
}

BOOST_AUTO_TEST_CASE(does_not_read_what_a_zero_multiplies) {
  on_every_place([](const Place& place) {
    const Placed<double> ones(place, filled(11, 11, 1));
    const Placed<double> nans(place, filled(11, 11, nan));
    herk(Uplo::upper, 1, ones, 0, nans);
    BOOST_TEST((nans.read() == filled(11, 11, 11).triangle(Uplo::upper, nan)));
    herk(Uplo::lower, 0, ones, 0, nans);
    BOOST_TEST((nans.read() == filled(11, 11, 11).triangle(Uplo::upper).with_diagonal(0)));
  });
}

BOOST_AUTO_TEST_CASE(refuses_a_result_that_overlaps_an_operand) {
  on_every_place([](const Place& place) {
    const Placed<double> a(place, minimum_matrix(18));
    BOOST_CHECK_THROW(gemm(1, a.block(0, 0, 9, 9), a.block(0, 9, 9, 9), 0, a.block(8, 8, 9, 9)),
                      Error);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(updates_a_triangle, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Seen seen : every_view) {
      const Uplo uplo = both_triangles[random.between(0, 1)];
      const Dense a = seen == Seen::adjoint
                          ? random.matrix(random.between(1, 12), 60)
                          : random.matrix(random.between(1, 30), random.between(0, 20));
      const Dense c = random.positive_definite(a.rows());
      const Entry alpha = random.scalar();
      const Entry beta = random.scalar();
      const Viewed<T> factor(place, a, seen);
      const auto check = [&](const Dense& stored, const Dense& expected) {
        BOOST_TEST(ratio<T>((stored - expected).triangle(uplo),
                            a.norm() * a.adjoint().norm() + c.norm(), 1) < threshold);
        BOOST_TEST((stored == stored.triangle(uplo, nan)));
      };
      const Viewed<T> hermitian(place, c.triangle(uplo, nan), any_view(random));
      herk(uplo, narrow<Real<T>>(alpha), factor, narrow<Real<T>>(beta), hermitian);
      check(hermitian.read(), alpha.real() * (a * a.adjoint()) + beta.real() * c);
      const Viewed<T> symmetric(place, c.triangle(uplo, nan), any_view(random));
      syrk(uplo, narrow<T>(alpha), factor, narrow<T>(beta), symmetric);
      check(symmetric.read(), alpha * (a * a.transpose()) + beta * c);

      const Dense b = random.matrix(a.rows(), a.cols());
      const Viewed<T> second(place, b, any_view(random));
      const Dense before[] = {hermitian.read(), symmetric.read()};
      her2k(uplo, narrow<T>(alpha), factor, second, narrow<Real<T>>(beta), hermitian);
      check(hermitian.read(), alpha * (a * b.adjoint()) + std::conj(alpha) * (b * a.adjoint()) +
                                  beta.real() * before[0]);
      syr2k(uplo, narrow<T>(alpha), factor, second, narrow<T>(beta), symmetric);
      check(symmetric.read(), alpha * (a * b.transpose() + b * a.transpose()) + beta * before[1]);
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solves_and_multiplies_with_a_triangle, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Side side : both_sides) {
      for (const Uplo uplo : both_triangles) {
        const Dense b = random.matrix(random.between(1, 35), random.between(1, 35));
        const Dense a = random.triangular(side == Side::left ? b.rows() : b.cols(), uplo);
        const Diag diag = random.between(0, 1) == 0 ? Diag::unit : Diag::non_unit;
        const Dense given = diag == Diag::unit ? a.with_diagonal(nan) : a;
        const Dense meant = diag == Diag::unit ? a.with_diagonal(1) : a;
        const Entry alpha = random.scalar();
        const Viewed<T> triangle(place, given.triangle(uplo, nan), any_view(random));
        const Viewed<T> solution(place, b, any_view(random));
        trsm(side, uplo, diag, narrow<T>(alpha), triangle, solution);
        const Dense x = solution.read();
        BOOST_TEST(ratio<T>((side == Side::left ? meant * x : x * meant) - alpha * b,
                            meant.norm() * x.norm(), 1) < threshold);
        trmm(side, uplo, diag, narrow<T>(alpha), triangle, solution);
        BOOST_TEST(ratio<T>(alpha * (side == Side::left ? meant * x : x * meant) - solution.read(),
                            meant.norm() * x.norm(), 1) < threshold);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(multiplies_by_a_symmetric_matrix, T, Scalars) {
  Random random(is_complex<T>);
  on_every_place([&](const Place& place) {
    for (const Side side : both_sides) {
      const Uplo uplo = both_triangles[random.between(0, 1)];
      const Dense b = random.matrix(random.between(1, 30), random.between(1, 30));
      const Index n = side == Side::left ? b.rows() : b.cols();
      const Dense stored = random.matrix(n, n);
      const Dense strict = stored.triangle(uplo).with_diagonal(0);
      const Dense diagonal = stored.triangle(Uplo::lower).triangle(Uplo::upper);
      const Entry alpha = random.scalar();
      const Entry beta = random.scalar();
      const Viewed<T> triangle(place, stored.triangle(uplo, nan), any_view(random));
      const Viewed<T> general(place, b, any_view(random));
      const Viewed<T> c(place, filled(b.rows(), b.cols(), nan), any_view(random));
      const auto check = [&](const Dense& a, const Dense& kept) {
        BOOST_TEST(ratio<T>(alpha * (side == Side::left ? a * b : b * a) + kept - c.read(),
                            a.norm() * b.norm() + kept.norm(), 1) < threshold);
      };
      symm(side, uplo, narrow<T>(alpha), triangle, general, 0, c);
      check(strict + diagonal + strict.transpose(), 0.0 * b);
      const Dense first = c.read();
      hemm(side, uplo, narrow<T>(alpha), triangle, general, narrow<T>(beta), c);
      check(strict + 0.5 * (diagonal + diagonal.adjoint()) + strict.adjoint(), beta * first);
    }
  });
}

BOOST_AUTO_TEST_CASE(sums_a_long_inner_dimension_in_parts) {
  on_every_place([](const Place& place) {
    const Placed<double> ones(place, filled(150, 9, 1));
    const Placed<double> c(place, filled(9, 9, nan));
    gemm(2, ones.transpose(), ones, 0, c);
    BOOST_TEST((c.read() == filled(9, 9, 300)));
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
