// The shared edge cases through the drop-in library, in a program with no error handler.

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/lapack/calls.hpp"
#include "tests/support/interfaces.hpp"

namespace tesela::test {

std::vector<Interface<double>> interfaces() { return {fortran<double>()}; }

BOOST_AUTO_TEST_CASE(a_bad_argument_is_named_and_the_process_lives) {
  auto a = minimum_entries(2);
  const auto info_of = [&](const char* uplo, int n, int ld) {
    int info = 0;
    dpotrf_(uplo, n, a.data(), ld, info, 1);
    return info;
  };
  BOOST_TEST(info_of("X", 2, 2) == -1);
  BOOST_TEST(info_of("L", -1, 2) == -2);
  BOOST_TEST(info_of("L", 2, 1) == -4);
  BOOST_TEST(a == minimum_entries(2));
}

}  // namespace tesela::test
