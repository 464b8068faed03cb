#pragma once

#include <starpu.h>

#include <memory>

#include "runtime/starpu/failures.hpp"
#include "runtime/task.hpp"
#include "runtime/users.hpp"

namespace tesela::runtime::starpu {

/// A tile's copy in one memory: Tesela's data interface for StarPU. Beyond StarPU's own matrix
/// it has 64-bit sizes, and knows which entries may move.
struct Replica {
  Buffer buffer;
  Rect rect;
  std::size_t element_size = 0;
  Part live = Part::all;
  std::size_t capacity = 0;               ///< bytes that a copy away from home is given
  std::shared_ptr<void>* kept = nullptr;  ///< released when StarPU is done with the tile
  bool spoilt = false;  ///< a task or a transfer that was to write the entries has failed

  static Replica& of(starpu_data_handle_t handle, int node = STARPU_MAIN_RAM);

  [[nodiscard]] bool has_entries() const;
  /// Throws if it has not.
  void require_entries() const;
  /// Takes the entries of `source` by running `copy`, unless there are none. Returns whether it
  /// did.
  bool copy_from(const Replica& source, const auto& copy) noexcept {
    spoilt = false;
    spoilt = !source.has_entries() || !has_entries() || !SharedFailures::catch_from(copy);
    return !spoilt;
  }
};

/// A tile's StarPU handle.
class Tile {
public:
  /// Once after each start: StarPU would do it at the first tile, with no lock against other
  /// threads.
  static void register_interface();

  /// The tile under `piece`, registered on first use.
  static Tile& under(const Window& piece);
  /// Registers a workspace with host memory of its own, which a message can fill.
  static Tile& at(const Window& workspace, std::shared_ptr<void> memory);

  Tile(const Replica& replica, int home_node, bool is_workspace);
  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;
  ~Tile();

  [[nodiscard]] starpu_data_handle_t handle() const { return handle_; }
  [[nodiscard]] const Rect& rect() const { return rect_; }
  [[nodiscard]] int home_node() const { return home_node_; }
  /// The mode for a task's access to `piece`, which is taken to happen.
  starpu_data_access_mode access(Access access, const Rect& piece);

  Users users;  ///< kept only for a trace

private:
  starpu_data_handle_t handle_ = nullptr;
  Rect rect_;
  int home_node_;
  bool is_workspace_;
  bool has_value_;
};

}  // namespace tesela::runtime::starpu
