#include "runtime/starpu/rest.hpp"

#include <sched.h>
#include <starpu_config.h>

#include <algorithm>
#include <iterator>

namespace tesela::runtime::starpu {
namespace {

/// How long a core stays awake for its next task, since waking it takes tens of microseconds.
constexpr std::chrono::microseconds patience_in_a_call(3000);
constexpr std::chrono::microseconds patience_between_calls(500);

}  // namespace

Rest::Rest(std::vector<Core> homes) : homes_(std::move(homes)) {
  asleep_.reserve(STARPU_MAXCPUS);  // a worker has no way to fail
}

void Rest::go_home(int worker) const {
  if (!homes_.empty()) confine_this_thread(homes_[worker]);
}

void Rest::note_caller(bool submitting) {
  const int thread = sched_getcpu();
  const auto home = std::ranges::find_if(
      homes_, [&](const Core& core) { return std::ranges::count(core, thread) > 0; });
  host_ = home == homes_.end() ? -1 : static_cast<int>(home - homes_.begin());
  // A lone worker must go on, in case the caller waits for something else.
  submitting_ = submitting && homes_.size() > 1;
}

bool Rest::stays_awake(int worker, bool in_a_call, std::chrono::nanoseconds idle) const {
  if (host_ == worker && (submitting_ || !in_a_call)) return false;
  return idle < (in_a_call ? patience_in_a_call : patience_between_calls);
}

void Rest::sleep(int worker, std::unique_lock<std::mutex>& lock) {
  Sleeper self{worker, {}};
  asleep_.push_back(&self);
  self.alarm.wait(lock);
  std::erase(asleep_, &self);
}

void Rest::wake_one() {
  const auto chosen = std::find_if(asleep_.rbegin(), asleep_.rend(),
                                   [&](const Sleeper* one) { return !makes_way(one->worker); });
  if (chosen == asleep_.rend()) return;
  (*chosen)->alarm.notify_one();
  asleep_.erase(std::prev(chosen.base()));
}

void Rest::wake_all() {
  for (Sleeper* const one : asleep_) one->alarm.notify_one();
}

}  // namespace tesela::runtime::starpu
