#pragma once

#include <memory>
#include <span>

#include "runtime/task.hpp"

namespace tesela::runtime {

/// Runs, or records, the placed tasks of one call.
class Executor {
public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Whether that rank's tasks are this executor's business.
  [[nodiscard]] virtual bool plays(int rank) const = 0;
  /// Each operand is on the task's rank, and lies in one tile or is at home on the task's device.
  virtual void submit(std::unique_ptr<Task> task) = 0;
  /// Copies a whole workspace to one on another rank. Called wherever either rank is played.
  virtual void message(const Window& from, const Window& to) = 0;
  /// Says that no task follows.
  virtual void seal() = 0;
  /// Returns when all tasks have ended and the `written` entries are at home. Throws nothing.
  virtual void drain(std::span<const Window> written) = 0;
};

}  // namespace tesela::runtime
