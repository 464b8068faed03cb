#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "runtime/share.hpp"

namespace tesela::runtime::starpu {

/// When CPU workers spin and when they sleep. If they have every core, one of them is host to the
/// calling thread, and makes way for it: otherwise the kernel would let it hold up the submission
/// of a whole call for a time slice.
class Rest {
public:
  /// Each worker stays on its home, if there are any.
  explicit Rest(std::vector<Core> homes);

  void go_home(int worker) const;

  /// Says where this thread runs, and whether it is submitting tasks or doing its share of a
  /// kernel.
  void note_caller(bool submitting);
  [[nodiscard]] bool makes_way(int worker) const { return submitting_ && host_ == worker; }

  /// Whether a worker that has been idle for so long should look for a task once more.
  [[nodiscard]] bool stays_awake(int worker, bool in_a_call, std::chrono::nanoseconds idle) const;

  // These need the scheduler's lock.
  void sleep(int worker, std::unique_lock<std::mutex>& lock);
  void wake_one();
  void wake_all();

private:
  struct Sleeper {
    int worker;
    std::condition_variable alarm;
  };

  std::vector<Core> homes_;
  std::vector<Sleeper*> asleep_;
  std::atomic<int> host_ = -1;
  std::atomic<bool> submitting_ = false;
};

}  // namespace tesela::runtime::starpu
