#pragma once

// StarPU aborts if it gets no memory or no thread, so Tesela gets them first.

#include <pthread.h>

#include <future>
#include <utility>
#include <vector>

namespace tesela::runtime::starpu {

/// Sets memory aside, or throws. If StarPU has to draw on it, the calls in flight fail.
void fill_memory_reserve();

/// While it lives, the threads that StarPU starts are these.
class SpareThreads {
public:
  using Routine = void* (*)(void*);

  /// Throws if the system will not give so many.
  explicit SpareThreads(int count);
  SpareThreads(const SpareThreads&) = delete;
  SpareThreads& operator=(const SpareThreads&) = delete;
  ~SpareThreads();

  /// Has a spare thread run `routine`. Returns false if none is left.
  static bool employ(pthread_t& thread, Routine routine, void* argument);

private:
  using Order = std::pair<Routine, void*>;
  struct Spare {
    pthread_t thread{};
    std::promise<Order> order;
  };

  SpareThreads() = default;

  std::vector<Spare> spares_;
};

}  // namespace tesela::runtime::starpu
