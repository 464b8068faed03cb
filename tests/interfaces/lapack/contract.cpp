// The parts of LAPACK's contract that Netlib's programs leave out. No other LAPACK is linked.

#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/lapack/calls.hpp"

extern "C" {
void sgeqrf_(const int& m, const int& n, float* a, const int& lda, float* tau, float* work,
             const int& lwork, int& info);
int LAPACKE_dpotrf(int layout, char uplo, int n, double* a, int lda);
int LAPACKE_dgetrs(int layout, char op, int n, int nrhs, const double* a, int lda,
                   const int* pivots, double* b, int ldb);
int LAPACKE_dgels(int layout, char op, int m, int n, int nrhs, double* a, int lda, double* b,
                  int ldb);

// Octave's throws too.
void xerbla_(const char* name, const int& position, std::size_t length) {
  throw std::invalid_argument(std::string(name, length) + std::to_string(position));
}
}

namespace tesela::test {

constexpr int row_major = 101;
constexpr int column_major = 102;

BOOST_AUTO_TEST_SUITE(contract)

BOOST_AUTO_TEST_CASE(the_applications_error_handler_is_called_and_may_throw) {
  int info = 0;
  BOOST_CHECK_EXCEPTION(dpotrf_("L", 3, nullptr, 2, info, 1), std::invalid_argument,
                        [](const auto& error) { return std::string(error.what()) == "DPOTRF4"; });
}

BOOST_AUTO_TEST_CASE(bad_arguments_change_nothing) {
  auto a = minimum_entries(2);
  BOOST_TEST(LAPACKE_dpotrf(0, 'L', 2, a.data(), 2) == -1);
  BOOST_TEST(LAPACKE_dpotrf(row_major, 'X', 2, a.data(), 2) == -2);
  BOOST_TEST(LAPACKE_dpotrf(column_major, 'L', -1, a.data(), 2) == -3);
  BOOST_TEST(LAPACKE_dpotrf(row_major, 'L', 2, a.data(), 1) == -5);
  const std::array stray{1, 3};
  BOOST_TEST(LAPACKE_dgetrs(column_major, 'N', 2, 2, minimum_entries(2).data(), 2, stray.data(),
                            a.data(), 2) == -7);
  BOOST_TEST(a == minimum_entries(2));
  BOOST_TEST(LAPACKE_dpotrf(column_major, 'L', 0, nullptr, 1) == 0);
}

BOOST_AUTO_TEST_CASE(a_workspace_size_never_rounds_down) {
  const int n = (1 << 24) + 1;
  float size = 0;
  int info = -1;
  sgeqrf_(1, n, nullptr, 1, nullptr, &size, -1, info);
  BOOST_TEST(info == 0);
  BOOST_TEST(static_cast<int>(size) >= n);
}

BOOST_AUTO_TEST_CASE(a_failed_solver_leaves_the_right_hand_side) {
  for (const int n : {3, order}) {
    const std::vector<double> given(n, 7);
    auto a = minimum_entries(n);
    auto b = given;
    a.back() = 0;
    int info = 0;
    dposv_("U", n, 1, a.data(), n, b.data(), n, info, 1);
    BOOST_TEST(info == n);
    std::fill(a.end() - n, a.end(), 0);
    BOOST_TEST(LAPACKE_dgels(column_major, 'N', n, n, 1, a.data(), n, b.data(), n) == n);
    BOOST_TEST(b == given);
  }
}

BOOST_AUTO_TEST_CASE(least_squares_scales_extreme_entries) {
  for (const double scale : {1e-310, 1e307}) {
    std::array a{3 * scale, 4 * scale};
    std::array b{2 * scale, 11 * scale};
    BOOST_TEST(LAPACKE_dgels(column_major, 'N', 2, 1, 1, a.data(), 2, b.data(), 2) == 0);
    BOOST_TEST(std::abs(b[0] - 2) < 1e-12);
    BOOST_TEST(std::abs(std::abs(b[1] / scale) - 5) < 1e-12);
    BOOST_TEST(std::abs(a[0] / scale + 5) < 1e-12);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
