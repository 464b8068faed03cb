// What holds for a process's first call, and its last, through any interface. Each case runs in a
// process of its own.

#include "tests/support/guest.hpp"

#include <algorithm>
#include <cstdlib>
#include <latch>
#include <thread>

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tesela::test::guest {
namespace {

void call_here() { BOOST_TEST(is_right()); }

}  // namespace

BOOST_AUTO_TEST_SUITE(as_a_guest)

BOOST_AUTO_TEST_CASE(loading_and_small_calls_start_nothing) {
  BOOST_TEST(threads() == 1);
  if (std::getenv("TESELA_DIRECT_BELOW") == nullptr) {
    BOOST_TEST(is_right(50));
    BOOST_TEST(threads() == 1);
  }
  call_here();
  BOOST_TEST(starts() == 1);
}

BOOST_AUTO_TEST_CASE(parent_and_child_both_work_after_a_fork) {
  call_here();
  BOOST_TEST(output_of_child([] { return is_right(); }, call_here) == "");
}

BOOST_AUTO_TEST_CASE(threads_race_to_the_first_call) {
  std::array<bool, 8> right{};
  std::latch ready(right.size());
  {
    std::array<std::jthread, right.size()> callers;
    for (std::size_t caller = 0; caller < callers.size(); ++caller) {
      callers[caller] = std::jthread([&, caller] {
        ready.arrive_and_wait();
        right[caller] = is_right(large_order, caller != 3);
      });
    }
  }
  BOOST_TEST(std::ranges::count(right, false) == 0);
  BOOST_TEST(starts() == 1);
}

BOOST_AUTO_TEST_CASE(one_cpu_means_one_worker_in_each_of_two_processes) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  BOOST_REQUIRE(sched_setaffinity(0, sizeof(one), &one) == 0);
  BOOST_TEST(output_of_child([] { return is_right() && cores() == 1; }, call_here) == "");
  BOOST_TEST(cores() == 1);
}

BOOST_AUTO_TEST_CASE(needs_no_environment_and_no_files) {
  // Not even root can write there.
  const auto bare = [] {
    return clearenv() == 0 && chdir("/proc") == 0 && is_right() && environ == nullptr;
  };
  BOOST_TEST(output_of_child(bare) == "");
  const auto homeless = [] {
    return setenv("HOME", "/proc", 1) == 0 && unsetenv("XDG_DATA_HOME") == 0 &&
           chdir("/proc") == 0 && is_right();
  };
  BOOST_TEST(output_of_child(homeless) == "");
}

BOOST_AUTO_TEST_CASE(restarts_and_serves_calls_during_exit) {
  const auto body = [] {
    std::atexit([] {
      if (!is_right(100) || !is_right(200) || !is_right()) _exit(1);
    });
    if (!is_right(100) || !is_right(200) || !is_right()) return false;
    stop();
    return is_right() && starts() == 2;
  };
  BOOST_TEST(output_of_child(body) == "");
}

BOOST_AUTO_TEST_CASE(leaves_the_process_as_it_was) { check_leaves_no_trace(call_here); }

BOOST_AUTO_TEST_SUITE_END()

#if TESELA_CUDA
BOOST_AUTO_TEST_CASE(the_applications_gpu_data_survives) {
  const std::array given{1.0, 2.0, 3.0};
  void* on_gpu = nullptr;
  BOOST_REQUIRE(cudaMalloc(&on_gpu, sizeof(given)) == cudaSuccess);
  BOOST_REQUIRE(cudaMemcpy(on_gpu, &given, sizeof(given), cudaMemcpyHostToDevice) == cudaSuccess);
  call_here();
  std::array<double, 3> found{};
  BOOST_REQUIRE(cudaMemcpy(&found, on_gpu, sizeof(given), cudaMemcpyDeviceToHost) == cudaSuccess);
  BOOST_TEST(found == given);
  cudaFree(on_gpu);
}
#endif

}  // namespace tesela::test::guest
