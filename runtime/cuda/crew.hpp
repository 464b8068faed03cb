#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tesela::runtime::gpu {

/// Threads that share a copy between host buffers, since one core cannot keep a bus busy.
class Crew {
public:
  explicit Crew(int size) {
    try {
      for (int member = 1; member < size; ++member)
        helpers_.emplace_back([this, member] { serve(member); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same
    }
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    run(nullptr);
    for (std::thread& helper : helpers_) helper.join();
  }

  using Work = std::function<void(int member, int size)>;

  /// Calls `work` once for each member, the caller among them, and waits. Null dismisses them.
  void run(const Work* work) {
    const std::scoped_lock one_at_a_time(turn_);
    std::unique_lock lock(mutex_);
    work_ = work;
    busy_ = static_cast<int>(helpers_.size());
    size_ = busy_ + 1;
    ++round_;
    started_.notify_all();
    if (work == nullptr) return;
    lock.unlock();
    (*work)(0, size_);
    lock.lock();
    finished_.wait(lock, [&] { return busy_ == 0; });
  }

private:
  void serve(int member) {
    std::unique_lock lock(mutex_);
    for (long round = 1;; ++round) {
      started_.wait(lock, [&] { return round_ == round; });
      if (work_ == nullptr) return;
      lock.unlock();
      (*work_)(member, size_);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const Work* work_ = nullptr;
  long round_ = 0;
  int busy_ = 0;
  int size_ = 1;
  std::vector<std::thread> helpers_;
};

}  // namespace tesela::runtime::gpu
