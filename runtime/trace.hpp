#pragma once

// The timeline that TESELA_TRACE writes at exit, in the JSON form that Perfetto opens.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include <tesela/types.hpp>

namespace tesela::runtime::trace {

using Clock = std::chrono::steady_clock;

/// A task's place in the graph.
struct Submission {
  std::size_t task = 0;  ///< counted over all calls
  std::size_t call = 0;
  Clock::time_point time = Clock::now();
  std::vector<std::size_t> after;
};

struct Span {
  const char* name = "";  ///< one of Tesela's own, so it needs no escaping
  std::string lane;       ///< a worker, a bus or a calling thread
  Clock::time_point start;
  double flops = 0;
  Index column = 0;
  Index bytes = 0;
  std::shared_ptr<const Submission> submission = nullptr;
};

bool enabled();

/// Adds a span that ends now. Those of one lane must end in order. One that was queued behind the
/// last starts where that ended. With no memory for it, it counts as dropped.
void add(Span span) noexcept;

/// A lane of the calling thread's own.
std::string lane_of_caller();

}  // namespace tesela::runtime::trace
