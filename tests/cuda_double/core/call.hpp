#pragma once

// What every entry point shares: the lock, the counters, injected failure and the reporting of a
// broken rule.

#include <mutex>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

namespace cuda_double {

/// State is never destroyed, because programs call CUDA from their exit handlers.
template <class T>
T& immortal(T value = {}) {
  return *new T(std::move(value));
}

/// Guards all state. It is released while queued work runs.
std::mutex& state_mutex();

struct ThreadState {
  int device = 0;
  const char* function = "settings";  ///< blamed for a broken rule
  bool running_work = false;
};

ThreadState& this_thread();

/// Prints the rule and aborts, so that no fallback in the program can hide it.
[[noreturn]] void violation(const std::string& rule);

template <class... Words>
void require(bool holds, const Words&... rule) {
  if (holds) return;
  std::ostringstream text;
  (text << ... << rule);
  violation(text.str());
}

/// A symbol without its `_v2` and `_64` suffixes.
std::string_view documented_name(std::string_view symbol);

/// Lives for the length of one entry point.
class Call {
public:
  explicit Call(const char* function);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Whether a fault is injected in this call, or in an earlier one has lost the devices.
  [[nodiscard]] bool fails() const { return fails_; }
  [[nodiscard]] bool devices_lost() const { return lost_; }

private:
  std::lock_guard<std::mutex> lock_{state_mutex()};
  bool fails_;
  bool lost_;
};

/// Runs the body of a cuBLAS or cuSOLVER entry point. Both give success the value 0.
template <class Status, class Body>
Status library_call(const char* function, Status injected, Body body) {
  const Call call(function);
  if (call.fails()) return injected;
  body();
  return static_cast<Status>(0);
}

void require_device(int device);

/// A handle that was never given out before, so a stale one is always recognised.
void* new_handle();

}  // namespace cuda_double
