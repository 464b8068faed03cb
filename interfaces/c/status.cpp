#include "interfaces/c/status.hpp"

#include <array>
#include <cstdio>
#include <new>
#include <string>

#include <tesela/solve.hpp>

namespace tesela::c {
namespace {

/// It has no destructor, so it serves the program's own destructors at exit too.
thread_local std::array<char, 512> last_error;

}  // namespace

tesela_status because(const char* reason, tesela_status status) {
  std::snprintf(last_error.data(), last_error.size(), "%s", reason);
  return status;
}

tesela_status status_of(const std::function<Future()>& start, Index* info) {
  if (info != nullptr) *info = 0;
  bool started = false;
  try {
    Future future = start();
    started = true;
    const Index pivot = future.wait();
    if (pivot == 0) return TESELA_SUCCESS;
    if (info != nullptr) *info = pivot;
    const std::string reason = "pivot " + std::to_string(pivot) + " is zero or not positive";
    return because(reason.c_str(), TESELA_SINGULAR);
  } catch (const SingularMatrix& error) {
    return because(error.what(), TESELA_SINGULAR);
  } catch (const Error& error) {
    return because(error.what(), started ? TESELA_FAILED : TESELA_REJECTED);
  } catch (const std::bad_alloc&) {
    return because("out of memory", TESELA_OUT_OF_MEMORY);
  } catch (const std::exception& error) {
    return because(error.what(), TESELA_FAILED);
  }
}

}  // namespace tesela::c

const char* tesela_last_error() { return tesela::c::last_error.data(); }
