#include "tests/cuda_double/core/call.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unordered_map>

#include "tests/cuda_double/core/settings.hpp"
#include "tests/cuda_double/core/streams.hpp"
#include "tests/cuda_double/counters.hpp"

namespace cuda_double {
namespace {

auto& calls = immortal<std::unordered_map<std::string_view, long>>();
Fault (*decide_fault)(std::string_view) = nullptr;
bool devices_are_lost = false;
int calls_running = 0;  ///< they let go of the lock while they run work

/// What the driver answers without a context.
bool outlives_a_fault(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{
      "cudaGetDevice", "cudaGetDeviceCount", "cudaGetDeviceProperties", "cudaDeviceGetAttribute",
      "cudaDeviceCanAccessPeer"};
  return std::ranges::count(names, name) > 0;
}

Fault fault_of(std::string_view name) {
  const Settings& chosen = settings();
  if (++calls[name] == chosen.failing_call && name == chosen.failing_function) return chosen.fault;
  return decide_fault != nullptr ? decide_fault(name) : Fault::none;
}

}  // namespace

std::mutex& state_mutex() {
  static std::mutex mutex;
  return mutex;
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

void violation(const std::string& rule) {
  std::fprintf(stderr, "CUDA double: %s: %s\n", this_thread().function, rule.c_str());
  std::abort();
}

std::string_view documented_name(std::string_view symbol) {
  for (const std::string_view suffix : {"_64", "_v2"}) {
    if (symbol.ends_with(suffix)) symbol.remove_suffix(suffix.size());
  }
  return symbol;
}

Call::Call(const char* function) {
  this_thread().function = function;
  require(!this_thread().running_work, "a host function must not call CUDA");
  const std::string_view name = documented_name(function);
  const Fault fault = fault_of(name);
  devices_are_lost = devices_are_lost || fault == Fault::devices_lost;
  lost_ = devices_are_lost && !outlives_a_fault(name);
  fails_ = lost_ || fault == Fault::call;
  // No work is still running when a real wait, or any call after a fault, returns an error.
  while (lost_ && calls_running > 0) {
    state_mutex().unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    state_mutex().lock();
  }
  if (!lost_) ++calls_running;
  if (fails_ && !lost_ && name.ends_with("Synchronize")) {
    for (int device = 0; device < settings().devices; ++device) synchronize_device(device);
  }
}

Call::~Call() {
  if (!lost_) --calls_running;
}

void require_device(int device) {
  require(device >= 0 && device < settings().devices, "there is no device ", device);
}

void* new_handle() {
  static std::uintptr_t last = 16;             // Smaller values name the default streams.
  return reinterpret_cast<void*>(last += 16);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace cuda_double

void cuda_double_inject(cuda_double::Fault (*decide)(std::string_view function)) {
  const std::scoped_lock lock(cuda_double::state_mutex());
  cuda_double::decide_fault = decide;
}

long cuda_double_calls(const char* function) {
  const std::scoped_lock lock(cuda_double::state_mutex());
  const auto found = cuda_double::calls.find(cuda_double::documented_name(function));
  return found == cuda_double::calls.end() ? 0 : found->second;
}
