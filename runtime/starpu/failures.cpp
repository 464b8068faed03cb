#include "runtime/starpu/failures.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "runtime/process.hpp"

namespace tesela::runtime::starpu {
namespace {

struct Record {
  std::atomic<int> count = 0;
  std::atomic<bool> seen_by_all = false;
  std::mutex mutex;
  std::exception_ptr cause;
};

std::array<Record, 2>& records() { return per_process<std::array<Record, 2>>(); }

Record& record_of(SharedFailures::Of resource) {
  return records()[static_cast<std::size_t>(resource)];
}

}  // namespace

void SharedFailures::note(Of resource, const std::exception_ptr& error) noexcept {
  Record& record = record_of(resource);
  const std::scoped_lock lock(record.mutex);
  if (!record.seen_by_all.exchange(true)) record.cause = error;  // the rest follow from it
  ++record.count;
}

bool SharedFailures::reach_every_call() noexcept {
  return std::ranges::any_of(records(), [](const Record& one) { return one.seen_by_all.load(); });
}

SharedFailures::SharedFailures(Of resource) noexcept
    : resource_(resource), earlier_(record_of(resource).count) {
  record_of(resource).seen_by_all = false;
}

std::exception_ptr SharedFailures::latest() const noexcept {
  Record& record = record_of(resource_);
  if (record.count == earlier_) return nullptr;
  const std::scoped_lock lock(record.mutex);
  return record.cause;
}

void Health::fail(const std::exception_ptr& error) noexcept {
  outcome_.report(error);
  failed_ = true;
}

bool Health::has_failed() noexcept {
  if (failed_) return true;
  std::exception_ptr error = host_memory_.latest();
  if (!error && on_devices_) error = devices_.latest();
  if (error) fail(error);
  return error != nullptr;
}

void Health::require() {
  if (has_failed()) std::rethrow_exception(outcome_.error());
}

void Health::require_host_memory() const {
  if (const std::exception_ptr error = host_memory_.latest()) std::rethrow_exception(error);
}

}  // namespace tesela::runtime::starpu
