// The drop-in library as a guest in a process. Each case runs in a process of its own.

#include <dlfcn.h>

#include <cmath>
#include <cstdlib>

#include <tesela/tesela.h>

#include "tests/interfaces/lapack/calls.hpp"
#include "tests/support/guest.hpp"

namespace tesela::test {
namespace {

void* loaded_library() { return dlopen(TESELA_SONAME, RTLD_LAZY | RTLD_NOLOAD); }

/// Linking libtesela would hide when it is loaded.
template <class Function>
Function* from_library(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(loaded_library(), symbol));
}

}  // namespace

bool guest::is_right(int n, bool definite) {
  if (definite) return factors_exactly(n);
  auto a = minimum_entries(n);
  a.back() = 0;
  int info = 0;
  dpotrf_("L", n, a.data(), n, info, 1);
  return info == n;
}

Index guest::starts() { return from_library<Statistics()>("_ZN6tesela10statisticsEv")().starts; }
int guest::cores() { return from_library<Machine()>("_ZN6tesela7machineEv")().cores; }
void guest::stop() { from_library<decltype(tesela_stop)>("tesela_stop")(); }

BOOST_AUTO_TEST_SUITE(process)

BOOST_AUTO_TEST_CASE(only_a_large_call_loads_libtesela) {
  BOOST_TEST(factors_exactly(50));
  BOOST_TEST(loaded_library() == nullptr);
  BOOST_TEST(factors_exactly());
  BOOST_TEST(loaded_library() != nullptr);
}

BOOST_AUTO_TEST_CASE(the_log_counts_every_call_and_task) {
  setenv("TESELA_LOG", "1", 1);
  const std::string log = output_of_child([] { return factors_exactly(2) && factors_exactly(); });
  BOOST_TEST(log.starts_with("tesela: dpotrf calls=2 tasks="), log);
  BOOST_TEST(log.find("tasks=0") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_bad_setting_warns_once_and_computes) {
  setenv("TESELA_TILE", "big", 1);
  const std::string log = output_of_child([] { return factors_exactly(500) && factors_exactly(); });
  BOOST_TEST(log.find("TESELA_TILE is \"big\"") != std::string::npos, log);
  BOOST_TEST(std::ranges::count(log, '\n') == 1);
}

BOOST_AUTO_TEST_SUITE_END()

#if TESELA_CUDA
BOOST_AUTO_TEST_SUITE(doubled)

BOOST_AUTO_TEST_CASE(a_product_that_breaks_off_leaves_nan) {
  const auto a = minimum_entries(order);
  std::vector<double> c(a.size());
  dgemm_("N", "N", order, order, order, 1, a.data(), order, a.data(), order, 0, c.data(), order, 1,
         1);
  BOOST_TEST(std::ranges::all_of(c, [](double x) { return std::isnan(x); }));
  BOOST_TEST(factors_exactly());
}

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace tesela::test
