#include <vector>

#include <boost/test/unit_test.hpp>

#include "tests/support/ones.hpp"

namespace tesela::test {
namespace {

struct SmallTiles {
  SmallTiles() {
    Settings tiled = before;
    tiled.tile = {16, 16};
    tiled.direct_below = 0;
    configure(tiled);
  }
  ~SmallTiles() { configure(before); }

  Settings before = settings();
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(arguments, SmallTiles)

BOOST_AUTO_TEST_CASE(arrays_get_lapacks_codes) {
  std::vector<double> a{4, 2, 2, 5};
  std::vector<double> b{6, 7};
  BOOST_TEST(potrf('X', 2, a.data(), 2) == -1);
  BOOST_TEST(potrf('L', -1, a.data(), 2) == -2);
  BOOST_TEST(potrf('L', 2, a.data(), 1) == -4);
  BOOST_TEST(posv('L', 2, 1, a.data(), 2, b.data(), 1) == -7);
  BOOST_TEST((a == std::vector<double>{4, 2, 2, 5}));
  BOOST_TEST(posv<double>('u', 0, 0, nullptr, 1, nullptr, 1) == 0);
  BOOST_TEST(posv('u', 2, 1, a.data(), 2, b.data(), 2) == 0);
  BOOST_TEST((b == std::vector<double>{1, 1}));
  a = {1, 2, 2, 1};
  BOOST_TEST(posv('L', 2, 1, a.data(), 2, b.data(), 2) == 2);
  BOOST_TEST((b == std::vector<double>{1, 1}));
}

BOOST_AUTO_TEST_CASE(matrices_refuse_what_cannot_be) {
  double entry = 0;
  const Matrix<double> a(3, 4);
  BOOST_CHECK_THROW(Matrix<double>(-1, 2), Error);
  BOOST_CHECK_THROW(Matrix<double>(Index{1} << 40, Index{1} << 40), Error);
  BOOST_CHECK_THROW(Matrix<double>::on_host(&entry, 2, 2, 1), Error);
  BOOST_CHECK_THROW(Matrix<double>::on_host(nullptr, 2, 2, 2), Error);
  BOOST_CHECK_THROW(Matrix<double>::on_device(&entry, 1, 1, 1), Error);
  BOOST_CHECK_THROW(std::ignore = a.block(1, 1, 3, 1), Error);
  BOOST_CHECK_THROW(a.transpose()(0, 3), Error);
  BOOST_CHECK_THROW(potrf(Uplo::lower, a), Error);
  BOOST_CHECK_THROW(potrf(Uplo::lower, Matrix<double>::unallocated(3, 3)), Error);
}

BOOST_AUTO_TEST_CASE(two_views_of_one_array_are_kept_in_order) {
  constexpr Index n = 90;
  std::vector<double> array(n * n);
  const Matrix<double> a = set_to_minimum(Matrix<double>::on_host(array.data(), n, n, n));
  const Matrix<double> flat(n * n, 1);
  const Future factored = async::potrf(Uplo::lower, a);
  copy(Matrix<double>::on_host(array.data(), n * n, 1, n * n), flat);
  BOOST_TEST(holds_factor(Uplo::lower, Matrix<double>::on_host(flat.data(), n, n, n)));
}

BOOST_AUTO_TEST_CASE(a_block_that_no_call_has_is_the_callers) {
  const Matrix<double> a(64, 64);
  Future whole = async::laset(1, 1, a);
  const Future top = async::scale(2, a.block(0, 0, 32, 64));
  whole.wait();
  a(40, 3) = 7;
  scale(2, a.block(32, 0, 32, 64));
  BOOST_TEST(a(40, 3) == 14);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
