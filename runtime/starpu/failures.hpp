#pragma once

// StarPU has no task or transfer that fails. What goes wrong is noted here, the work that follows
// is skipped, and the graph runs to its end.

#include <atomic>
#include <exception>

#include "runtime/task.hpp"

namespace tesela::runtime::starpu {

/// A failure in a driver, in a transfer or in StarPU itself belongs to no one call. It is one of
/// every call then in flight that uses the same resource.
class SharedFailures {
public:
  enum class Of : char { devices, host_memory };

  static void note(Of resource, const std::exception_ptr& error) noexcept;
  /// Runs `work` on a device, and returns whether it threw nothing.
  static bool catch_from(const auto& work) noexcept {
    try {
      work();
      return true;
    } catch (...) {
      note(Of::devices, std::current_exception());
      return false;
    }
  }
  /// Whether one has come since the latest watch began, so that no call in flight is worth a wait.
  static bool reach_every_call() noexcept;

  /// Watches from now on.
  explicit SharedFailures(Of resource) noexcept;
  /// Null if there has been none.
  [[nodiscard]] std::exception_ptr latest() const noexcept;

private:
  Of resource_;
  int earlier_;
};

/// Whether a call has failed, for any thread to ask while its tasks run.
class Health {
public:
  Health(Outcome& outcome, bool on_devices) : outcome_(outcome), on_devices_(on_devices) {}

  void fail(const std::exception_ptr& error) noexcept;
  /// Runs `work` unless the call has failed. Returns whether it ran to its end.
  bool attempt(const auto& work) noexcept {
    if (has_failed()) return false;
    try {
      work();
      return true;
    } catch (...) {
      fail(std::current_exception());
      return false;
    }
  }

  bool has_failed() noexcept;
  /// Throws the call's first error, if it has one.
  void require();
  /// Throws if the host has run out of memory, which more tasks would need.
  void require_host_memory() const;

private:
  Outcome& outcome_;
  bool on_devices_;
  SharedFailures devices_{SharedFailures::Of::devices};
  SharedFailures host_memory_{SharedFailures::Of::host_memory};
  std::atomic<bool> failed_ = false;
};

}  // namespace tesela::runtime::starpu
