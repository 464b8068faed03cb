#pragma once

#include <atomic>
#include <functional>

#include "runtime/executor.hpp"

namespace tesela::runtime {

/// An executor whose caller looks at some results, and goes on submitting. Each window is one whole
/// tile, and each operation takes its turn among the tasks.
class SteeredExecutor : public Executor {
public:
  /// The two ends of a message. A pair of ranks must agree on the order of theirs.
  virtual void send(const Window& window, int rank) = 0;
  virtual void receive(const Window& window, int rank) = 0;
  /// Brings the entries to the host, shows them to `reader` on any thread, and then sets `done`.
  /// After a failure it only sets `done`.
  virtual void read(const Window& window, std::function<void(const std::byte*)> reader,
                    std::atomic<bool>& done) = 0;
  /// Waits for a reading alone, and keeps messages moving. Throws if anything has failed.
  virtual void wait_for(const std::atomic<bool>& done) = 0;
};

}  // namespace tesela::runtime
