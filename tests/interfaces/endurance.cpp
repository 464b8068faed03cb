// Many calls of every kind at once.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/problems.hpp"

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

// A sanitizer replaces the C library's heap.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace tesela::test {
namespace {

constexpr int thread_count = 8;

struct Memory {
  Index heap = 0;
  Index device = 0;
};

Memory memory_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  Memory used{static_cast<Index>(__sanitizer_get_current_allocated_bytes != nullptr
                                     ? __sanitizer_get_current_allocated_bytes()
                                     : heap.uordblks + heap.hblkhd)};
#if TESELA_CUDA
  for (const Gpu& gpu : machine().gpus) {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaSetDevice(gpu.device);
    cudaMemGetInfo(&free, &total);
    used.device += static_cast<Index>(total - free);
  }
#endif
  return used;
}

/// An array on the first GPU, if there is one.
std::optional<Layout> device_array() {
#if TESELA_CUDA
  void* data = nullptr;
  if (!machine().gpus.empty() && cudaMalloc(&data, 16) == cudaSuccess) {
    Layout layout = Layout::on_device(data, 1, 1, 1, 16, nullptr);
    layout.memory = {data, cudaFree};
    return layout;
  }
#endif
  return {};
}

struct Footprint {
  Memory running;  ///< after the last call, with the callers and the workers still there
  Memory stopped;
};

/// Each thread goes round the problems in an order of its own.
Footprint make_calls(const std::vector<Problem>& problems, int calls, const Layout* device) {
  Footprint used;
  std::mutex mutex;
  std::set<std::string> wrong;
  const auto call_round = [&](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::size_t> order(problems.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    for (std::size_t call = 0; std::cmp_less(call, calls / thread_count); ++call) {
      const Problem& problem = problems[order[call % order.size()]];
      const Manner manner{random() % 12, static_cast<Index>(random() % 3),
                          random() % 3 == 0 ? device : nullptr};
      std::string fault;
      try {
        if (problem.accepts(problem.solve(manner))) continue;
      } catch (const std::exception& error) {
        fault = error.what();
      }
      const std::scoped_lock lock(mutex);
      wrong.insert(problem.name + ", interface " + std::to_string(manner.interface) + ": " + fault);
    }
  };
  {
    std::barrier done(thread_count, [&]() noexcept { used.running = memory_in_use(); });
    std::array<std::jthread, thread_count> callers;
    for (unsigned seed = calls; std::jthread & caller : callers) {
      caller = std::jthread([&, own = seed++] {
        call_round(own);
        done.arrive_and_wait();
      });
    }
  }
  for (const std::string& fault : wrong) BOOST_ERROR(fault);
  stop();
  used.stopped = memory_in_use();
  return used;
}

}  // namespace

BOOST_AUTO_TEST_CASE(mixed_calls_from_many_threads_are_right_with_flat_memory) {
  // On each side of the order from which calls are made of tasks.
  const std::optional<Index> threshold = settings().direct_below;
  const std::vector<Problem> problems =
      threshold ? make_problems({3, *threshold / 2}, {*threshold + 5, 2 * *threshold})
                : make_problems({3, 17, 60}, {190, 420});
  const std::optional<Layout> device = device_array();
  const Layout* const on_gpu = device ? &*device : nullptr;
  const Statistics before = statistics();
  const Footprint early = make_calls(problems, 2400, on_gpu);
  const Footprint late = make_calls(problems, 7600, on_gpu);

  const Statistics after = statistics();
  BOOST_TEST(after.direct_calls - before.direct_calls > 1000);
  BOOST_TEST(after.cpu_tasks - before.cpu_tasks + after.gpu_tasks[0] - before.gpu_tasks[0] > 1000);
  BOOST_TEST((after.gpu_tasks[0] > before.gpu_tasks[0]) == settings().gpus.has_value());

  // Buffers that are kept for reuse depend on which calls met. None outlives a stop, and the limit
  // after it is less than the smallest allocation for each call.
  const Index kept = early.running.heap - early.stopped.heap;
  BOOST_TEST(kept > 0);
  BOOST_TEST(late.running.heap - early.running.heap < kept / 2 + (1 << 20));
  BOOST_TEST(late.running.device <= 2 * early.running.device);
  BOOST_TEST(late.stopped.heap - early.stopped.heap < 64 << 10);
  BOOST_TEST(late.stopped.device == early.stopped.device);
}

}  // namespace tesela::test
