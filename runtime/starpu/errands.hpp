#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "blas/cpu/team.hpp"

namespace tesela::runtime::starpu {

/// The parts of one kernel of a direct call, which idle CPU workers do beside the caller. A round
/// through StarPU would take longer than they do. The caller never waits for a worker to turn up.
class Errands {
public:
  /// `call_helpers` is run once the parts are on offer.
  void run(blas::Cpu& own, Index parts, const blas::Team::Job& job,
           const std::function<void()>& call_helpers) {
    Errand errand{job, parts};
    const std::unique_lock only_caller(turn_, std::try_to_lock);
    if (only_caller) {
      offered_ = &errand;
      call_helpers();
    }
    errand.work(&own);
    if (only_caller) {
      offered_ = nullptr;
      while (helpers_ > 0) std::this_thread::yield();
    }
    if (errand.failure) std::rethrow_exception(errand.failure);
  }

  /// Returns whether there was a part to do.
  bool help() {
    if (offered_ == nullptr) return false;
    ++helpers_;
    Errand* const errand = offered_;
    const bool helped = errand != nullptr && errand->work(nullptr);
    --helpers_;
    return helped;
  }

private:
  struct Errand {
    const blas::Team::Job& job;
    Index parts;
    std::atomic<Index> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure = nullptr;

    /// A helper brings no `cpu`, since making its own may throw.
    bool work(blas::Cpu* cpu) {
      bool worked = false;
      for (; next < parts; worked = true) {
        const Index part = next++;
        if (part >= parts) break;
        try {
          job(cpu != nullptr ? *cpu : blas::Cpu::local(), part);
        } catch (...) {
          if (!failed.exchange(true)) failure = std::current_exception();
        }
      }
      return worked;
    }
  };

  std::mutex turn_;
  std::atomic<Errand*> offered_ = nullptr;
  std::atomic<int> helpers_ = 0;
};

}  // namespace tesela::runtime::starpu
