#pragma once

#include <starpu.h>

#include <functional>
#include <memory>
#include <vector>

#include "runtime/pages.hpp"
#include "runtime/starpu/failures.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/trace.hpp"

namespace tesela::runtime::starpu {

/// A task while StarPU has it.
class Submitted : public Ticket {
public:
  /// Finds the task's tiles, and takes its accesses to happen. `on_end` is run on a worker.
  Submitted(std::unique_ptr<Task> task, Health& health, std::function<void()> on_end);

  /// Whether each operand lies in one tile, so that any device could run the task.
  [[nodiscard]] bool is_in_tiles() const;
  /// Gives the trace the task's place in the graph.
  void trace_as_part_of(std::size_t call);

  /// From here on nothing throws, and `on_end` will be run.
  static void hand_over(std::unique_ptr<Submitted> submitted) noexcept;

private:
  /// How an operand's address is found: at home, or else at an offset in one of the task's tiles.
  struct Address {
    Buffer home;
    std::size_t tile = 0;
    Index row = 0;
    Index col = 0;
  };

  static starpu_codelet* codelet();
  static Submitted& from(void* argument);
  static void end(void* argument);

  void run(void** replicas, const auto& work) noexcept;
  void begin_span();
  std::vector<Buffer> locate(void** replicas) const;

  std::unique_ptr<Task> task_;
  Health& health_;
  std::function<void()> on_end_;
  std::vector<starpu_data_descr> tiles_;  ///< each once, since StarPU mishandles one named twice
  std::vector<Address> addresses_;
  // For more tiles than StarPU's task has room for. It frees these.
  Allocated<starpu_data_handle_t> many_handles_;
  Allocated<starpu_data_access_mode> many_modes_;
  trace::Span span_;
};

}  // namespace tesela::runtime::starpu
