// Calls that have no graph, and spread each kernel over the cores.

#include <array>
#include <atomic>
#include <complex>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "tests/support/ones.hpp"

namespace tesela::test {
namespace {

using Complex = std::complex<double>;

void use_threads(int threads) {
  configure({.threads = threads, .gpus = 0, .gpu_memory = {}, .tile = {}, .direct_below = {}});
}

template <class T>
Matrix<T> made_of(const std::function<T(Index, Index)>& entry, Index rows, Index cols) {
  Matrix<T> a(rows, cols);
  generate(entry, a);
  return a;
}

template <class T>
Matrix<T> copy_of(const Matrix<T>& a) {
  Matrix<T> b(a.rows(), a.cols());
  copy(a, b);
  return b;
}

template <class T>
double distance(const Matrix<T>& found, const Matrix<T>& expected) {
  const Matrix<T> difference = copy_of(found);
  add(-1, expected, 1, difference);
  return lange(Norm::frobenius, difference) / lange(Norm::frobenius, expected);
}

/// Runs `call` on a copy of `start` with a team, and on another with one thread.
template <class T>
void check_against_one_thread(const Matrix<T>& start, const auto& call) {
  const std::array results{copy_of(start), copy_of(start), copy_of(start)};
  use_threads(3);
  const Statistics before = statistics();
  call(results[0]);
  BOOST_TEST(statistics().direct_calls == before.direct_calls + 1);
  BOOST_TEST(statistics().cpu_tasks > before.cpu_tasks);
  call(results[1]);
  BOOST_TEST(distance(results[0], results[1]) == 0);
  use_threads(1);
  call(results[2]);
  BOOST_TEST(distance(results[0], results[2]) < 1e-12);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(team)

BOOST_AUTO_TEST_CASE(shares_a_product_along_each_dimension) {
  const auto entry = random_entries<Complex>(1);
  for (const auto [m, n, k] :
       {std::array<Index, 3>{131, 203, 90}, {1999, 2, 1000}, {33, 5, 20001}}) {
    const Matrix<Complex> a = made_of(entry, k, m).adjoint();
    const Matrix<Complex> b = made_of(entry, k, n);
    check_against_one_thread(made_of(entry, m, n),
                             [&](const auto& c) { gemm(Complex(1, 2), a, b, Complex(0, -1), c); });
  }
}

BOOST_AUTO_TEST_CASE(shares_solves_and_passes_over_memory) {
  constexpr Index n = 1301;
  const auto entry = random_entries<double>(2);
  const Matrix<double> factor = made_of(positive_definite_entries<double>(n, 10), n, n);
  BOOST_TEST(potrf(Uplo::lower, factor) == 0);
  for (const Index columns : {1, 50}) {
    check_against_one_thread(made_of(entry, n, columns),
                             [&](const auto& b) { potrs(Uplo::lower, factor, b); });
  }
  const Matrix<double> x = made_of(entry, n, 9);
  check_against_one_thread(
      x, [&](const auto& c) { symm(Side::left, Uplo::upper, 2, factor, x, 3, c); });
  const Matrix<double> a = made_of(entry, n, n);
  check_against_one_thread(a, [&](const auto& b) { copy(factor.transpose(), b); });
  check_against_one_thread(a, [&](const auto& b) { copy(Uplo::upper, factor, b); });
  check_against_one_thread(a, [&](const auto& b) { laset(2, 3, b); });
  check_against_one_thread(Matrix<double>(1, 1),
                           [&](const auto& norm) { norm(0, 0) = lange(Norm::infinity, a); });
}

BOOST_AUTO_TEST_CASE(shares_updates_and_products_of_triangles) {
  const auto entry = random_entries<Complex>(4);
  const Complex alpha(1, 2);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const auto [n, k] : {std::array<Index, 2>{901, 5}, {301, 150}}) {
      const Matrix<Complex> c = made_of(entry, n, n);
      const Matrix<Complex> a = c.block(0, 0, n, k);
      const Matrix<Complex> b = c.block(1, 0, k, n).adjoint();
      check_against_one_thread(c, [&](const auto& sum) { herk(uplo, 2, b, 3, sum); });
      check_against_one_thread(c, [&](const auto& sum) { syrk(uplo, alpha, a, 0, sum); });
      check_against_one_thread(c, [&](const auto& sum) { her2k(uplo, alpha, a, b, 3, sum); });
    }
    const Matrix<Complex> a = made_of(entry, 301, 301);
    for (const Side side : {Side::left, Side::right})
      check_against_one_thread(a,
                               [&](const auto& b) { trmm(side, uplo, Diag::unit, alpha, a, b); });
  }
}

BOOST_AUTO_TEST_CASE(factors_tall_matrices) {
  const Matrix<Complex> a = made_of(random_entries<Complex>(3), 7300, 150);
  check_against_one_thread(a, [](const auto& qr) { geqrf(qr, Matrix<Complex>(150, 1)); });
  check_against_one_thread(a, [](const auto& lu) { getrf(lu, Matrix<Index>(150, 1)); });
}

BOOST_AUTO_TEST_CASE(a_tall_qr_is_stable_at_any_condition) {
  constexpr Index m = 5000;
  constexpr Index n = 60;
  use_threads(2);
  const Matrix<double> tau(n, 1);
  const Matrix<double> identity(n, n);
  laset(0, 1, identity);
  for (const double condition : {1.0, 3.0, 1e3, 1e6, 1e8, 1e12, 1e20}) {
    const Matrix<double> a = made_of(conditioned_entries<double>(m, n, condition), m, n);
    const Matrix<double> q = copy_of(a);
    const Matrix<double> r(n, n);
    const Matrix<double> gram(n, n);
    geqrf(q, tau);
    copy(Uplo::upper, q.block(0, 0, n, n), r);
    ungqr(q, tau);
    gemm(1, q.transpose(), q, 0, gram);
    BOOST_TEST(distance(gram, identity) < 4e-15, "condition " << condition);
    trmm(Side::right, Uplo::upper, Diag::non_unit, 1, r, q);
    BOOST_TEST(distance(q, a) < 4e-15, "condition " << condition);
  }
  // As in LAPACK, a triangle keeps its signs.
  const Matrix<double> a(m, n);
  laset(0, 1, a);
  geqrf(a, tau);
  BOOST_TEST(distance(a.block(0, 0, n, n), identity) == 0);
}

BOOST_AUTO_TEST_CASE(serves_several_callers_beside_tasks) {
  constexpr Index n = 200;
  use_threads(2);
  const Matrix<double> ones(n, n);
  laset(1, 1, ones);
  std::atomic<int> wrong = 0;
  {
    std::array<std::jthread, 3> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        const Matrix<double> c(n, n);
        for (int round = 0; round < 100; ++round) gemm(1, ones, ones, 1, c);
        if (lange(Norm::max, c) != 100 * n || lange(Norm::frobenius, c) != 100 * n * n) ++wrong;
      });
    }
    BOOST_TEST(factors_exactly(900));
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
