// The C++ API's own hold on a process. Each case runs in a process of its own.

#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/support/guest.hpp"
#include "tests/support/ones.hpp"

namespace tesela::test {

BOOST_AUTO_TEST_SUITE(process)

BOOST_AUTO_TEST_CASE(threads_share_a_factor) {
  const Matrix<double> factor = set_to_minimum(Matrix<double>(large_order, large_order));
  BOOST_TEST(potrf(Uplo::lower, factor) == 0);
  std::atomic<int> wrong = 0;
  {
    std::array<std::jthread, 4> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int round = 0; round < 10; ++round) {
          const Matrix<double> b = set_to_minimum(Matrix<double>(large_order, 40));
          potrs(Uplo::lower, factor, b);
          if (b(39, 39) != 1 || b(large_order - 1, 39) != 0) ++wrong;
        }
      });
    }
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(stops_starts_again_and_exits_with_a_call_in_flight) {
  BOOST_TEST(factors_exactly(large_order));
  stop();
  BOOST_TEST(factors_exactly(large_order));
  BOOST_TEST(statistics().starts == 2);
  static const Matrix<double> alive = set_to_minimum(Matrix<double>(large_order, large_order));
  static const Future in_flight = async::potrf(Uplo::lower, alive);
  BOOST_CHECK_THROW(stop(), Error);
}

BOOST_AUTO_TEST_CASE(reads_settings_from_the_environment) {
  setenv("TESELA_TILE", "big", 1);
  BOOST_CHECK_EXCEPTION(factors_exactly(4), Error, [](const Error& error) {
    return std::string(error.what()).starts_with("TESELA_TILE is \"big\"");
  });
  setenv("TESELA_TILE", "64x16", 1);
  setenv("TESELA_GPU_MEMORY", "1.5 GiB", 1);
  BOOST_TEST(settings().tile.value_or(TileShape()).cols == 16);
  BOOST_TEST(settings().gpu_memory.value_or(0) == 3U << 29);
}

BOOST_AUTO_TEST_CASE(takes_the_scheduler_from_the_environment) {
  configure({.threads = 1, .gpus = 0, .gpu_memory = {}, .tile = {}, .direct_below = 0});
  setenv("TESELA_SCHEDULER", "best", 1);
  BOOST_CHECK_THROW(factors_exactly(4), Error);
  setenv("TESELA_SCHEDULER", "lws", 1);
  BOOST_TEST(factors_exactly(large_order));
  // Under StarPU's own policies an idle worker spins.
  usleep(20000);
  BOOST_TEST(threads("R") == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
