#include "runtime/starpu/shortage.hpp"

#include <starpu.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/process.hpp"
#include "runtime/starpu/failures.hpp"

namespace tesela::runtime::starpu::shortage {
namespace {

using Clock = std::chrono::steady_clock;

/// Failed allocations with no task begun between them.
struct Stall {
  Clock::time_point since;
  int attempts = 0;

  /// Counts attempts as well as time, since the process may have been stopped.
  bool outlasts(Clock::duration patience) {
    constexpr int least_attempts = 100;
    if (attempts == 0) since = Clock::now();
    if (attempts < least_attempts) ++attempts;
    return attempts == least_attempts && Clock::now() - since > patience;
  }
};

struct State {
  std::atomic<bool> stalled = false;
  std::mutex mutex;
  Stall refused;      ///< by the system
  Stall over_budget;  ///< usual while a matrix is larger than the GPU's memory
};

bool is_hopeless(unsigned node, std::size_t bytes) {
  auto& state = per_process<State>();
  const std::scoped_lock lock(state.mutex);
  if (!state.stalled.exchange(true)) state.refused = state.over_budget = {};
  const starpu_ssize_t allowed = starpu_memory_get_available(node);
  const bool has_budget = starpu_memory_get_total(node) >= 0;
  return has_budget && std::cmp_less(allowed, bytes)
             ? state.over_budget.outlasts(std::chrono::seconds(60))
             : state.refused.outlasts(std::chrono::seconds(1));
}

}  // namespace

std::byte* placeholder() {
  static std::byte nothing;
  return &nothing;
}

std::byte* give_up(unsigned node, std::size_t bytes) noexcept {
  if (!SharedFailures::reach_every_call()) {
    if (!is_hopeless(node, bytes)) return nullptr;
    if (node == STARPU_MAIN_RAM) {
      SharedFailures::note(SharedFailures::Of::host_memory,
                           std::make_exception_ptr(std::bad_alloc()));
    } else {
      SharedFailures::catch_from([] { throw Error("a device has no memory left for a tile"); });
    }
  }
  return placeholder();
}

void note_progress() noexcept {
  std::atomic<bool>& stalled = per_process<State>().stalled;
  if (stalled) stalled = false;
}

}  // namespace tesela::runtime::starpu::shortage
