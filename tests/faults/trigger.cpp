#include "tests/faults/trigger.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <span>
#include <stdexcept>

#include "tests/cuda_double/injection.hpp"

namespace tesela::faults {
namespace {

std::atomic<bool> is_armed = false;
std::mutex mutex;
Fault armed;
bool has_struck = false;
Census seen;

void limit_address_space(rlim_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_AS, &limit);
}

rlim_t address_space_in_use() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<rlim_t>(getpagesize());
}

}  // namespace

Fault Fault::of(std::string_view name, long nth, Span span) {
  Fault fault{{}, nth, span};
  name.copy(fault.function.data(), fault.function.size() - 1);
  return fault;
}

void arm(const Fault& fault) {
  const bool is_limit = fault.name() == address_space;
  if (is_limit) limit_address_space(address_space_in_use() + (fault.nth << 16));
  const std::scoped_lock lock(mutex);
  armed = fault;
  has_struck = is_limit;
  seen.size = 0;
  is_armed = true;
}

bool lift() {
  const std::scoped_lock lock(mutex);
  is_armed = false;
  if (armed.name() == address_space) limit_address_space(RLIM_INFINITY);
  return has_struck;
}

Census census() {
  const std::scoped_lock lock(mutex);
  return seen;
}

bool strikes(std::string_view function) {
  if (!is_armed) return false;
  const std::scoped_lock lock(mutex);
  const std::span known(seen.last_calls.data(), seen.size);
  const auto position = std::ranges::find(known, function, &Fault::name) - known.begin();
  Fault& last = seen.last_calls.at(position);
  if (position == std::ssize(known)) {
    last = Fault::of(function, 0, Span::once);
    ++seen.size;
  }
  ++last.nth;
  const bool fails =
      function == armed.name() &&
      (armed.span == Span::from_then_on ? last.nth >= armed.nth : last.nth == armed.nth);
  has_struck = has_struck || fails;
  return fails;
}

void watch_cuda() {
  const auto inject =
      reinterpret_cast<decltype(&cuda_double_inject)>(dlsym(RTLD_DEFAULT, "cuda_double_inject"));
  if (inject == nullptr) throw std::runtime_error("the CUDA double is not on LD_LIBRARY_PATH");
  inject([](std::string_view function) {
    using cuda_double::Fault;
    // This one only reports on others.
    if (function == "cudaGetLastError" || !strikes(function)) return Fault::none;
    return armed.span == Span::devices_lost ? Fault::devices_lost : Fault::call;
  });
}

// Tesela asks for OpenCL's library by the name that the shim has too, and gets the one that is
// loaded.
void watch_opencl() {
  void* const shim = dlopen(TESELA_OPENCL_SHIM, RTLD_LAZY | RTLD_LOCAL);
  if (shim == nullptr) throw std::runtime_error(dlerror());
  *static_cast<decltype(&strikes)*>(dlsym(shim, "opencl_shim_strikes")) = strikes;
}

}  // namespace tesela::faults
