// An application with a LAPACK of its own. TEST_SERVED_BY names the library that comes first.

#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/lapack/calls.hpp"

extern "C" {
void dsygst_(const int& kind, const char* uplo, const int& n, double* a, const int& lda,
             const double* factor, const int& ld_factor, int& info, std::size_t uplo_length);
}

namespace tesela::test {

BOOST_AUTO_TEST_CASE(its_other_routines_work_on_the_factors) {
  Dl_info found{};
  dladdr(dlsym(RTLD_DEFAULT, "dpotrf_"), &found);
  const char* const expected = std::getenv("TEST_SERVED_BY");
  BOOST_REQUIRE(expected != nullptr);
  BOOST_TEST(std::string(found.dli_fname).find(expected) != std::string::npos, found.dli_fname);

  auto factor = minimum_entries(order);
  BOOST_TEST(factors_exactly(factor.data(), order, order));
  // L^-1 A L^-T = I, by way of the BLAS 3.
  auto a = minimum_entries(order);
  int info = -1;
  dsygst_(1, "L", order, a.data(), order, factor.data(), order, info, 1);
  BOOST_TEST(info == 0);
  int wrong = 0;
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < order; ++i) wrong += a[i + j * order] == (i == j ? 1 : 0) ? 0 : 1;
  }
  BOOST_TEST(wrong == 0);
}

}  // namespace tesela::test
