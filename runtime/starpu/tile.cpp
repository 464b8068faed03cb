#include "runtime/starpu/tile.hpp"

#include <bit>
#include <cerrno>
#include <utility>

#include "runtime/starpu/buffers.hpp"
#include "runtime/starpu/gpu_workers.hpp"
#include "runtime/starpu/opencl_workers.hpp"
#include "runtime/starpu/shortage.hpp"

namespace tesela::runtime::starpu {
namespace {

/// cuBLAS is fastest on aligned columns. On the host they are packed, for messages.
Index leading_dimension(Index rows, bool on_host) {
  return on_host || rows < 256 ? rows : round_up(rows, 16);
}

/// StarPU reuses a buffer only for one of the same size, so there are eight sizes to an octave.
std::size_t capacity_for(const Rect& rect, std::size_t element_size) {
  const auto bytes =
      static_cast<std::size_t>(leading_dimension(rect.rows.size(), false) * rect.cols.size()) *
      element_size;
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return (bytes + step - 1) / step * step;
}

bool is_host(unsigned node) { return starpu_node_get_kind(node) == STARPU_CPU_RAM; }

void place(Replica& replica, std::byte* data, unsigned node) {
  replica.buffer = {data, leading_dimension(replica.rect.rows.size(), is_host(node))};
}

starpu_ssize_t allocate(void* interface, unsigned node) {
  auto& replica = *static_cast<Replica*>(interface);
  std::byte* data = is_host(node)
                        ? static_cast<std::byte*>(take_buffer(replica.capacity))
                        : std::bit_cast<std::byte*>(starpu_malloc_on_node(node, replica.capacity));
  if (data == nullptr) data = shortage::give_up(node, replica.capacity);
  if (data == nullptr) return -ENOMEM;
  place(replica, data, node);
  return static_cast<starpu_ssize_t>(replica.capacity);
}

void deallocate(void* interface, unsigned node) {
  auto& replica = *static_cast<Replica*>(interface);
  std::byte* const data = std::exchange(replica.buffer, {}).data;
  if (data == shortage::placeholder()) return;
  if (is_host(node)) {
    return_buffer(data);
  } else {
    starpu_free_on_node(node, std::bit_cast<std::uintptr_t>(data), replica.capacity);
  }
}

starpu_data_interface_ops make_interface() {
  starpu_data_interface_ops ops{};
  ops.register_data_handle = [](starpu_data_handle_t handle, int home_node, void* given) {
    const Replica& home = *static_cast<const Replica*>(given);
    Replica away = home;
    away.buffer = {};
    for (int node = 0; node < STARPU_MAXNODES; ++node)
      Replica::of(handle, node) = node == home_node ? home : away;
  };
  ops.unregister_data_handle = [](starpu_data_handle_t handle) { delete Replica::of(handle).kept; };
  ops.allocate_data_on_node = allocate;
  ops.free_data_on_node = deallocate;
  ops.reuse_data_on_node = [](void* interface, const void* cached, unsigned node) {
    place(*static_cast<Replica*>(interface), static_cast<const Replica*>(cached)->buffer.data,
          node);
  };
  ops.to_pointer = [](void* interface, unsigned /*node*/) -> void* {
    return static_cast<Replica*>(interface)->buffer.data;
  };
  ops.get_size = [](starpu_data_handle_t handle) { return Replica::of(handle).capacity; };
  ops.footprint = [](starpu_data_handle_t handle) {
    return static_cast<std::uint32_t>(Replica::of(handle).capacity >> 8);
  };
  ops.alloc_footprint = ops.footprint;
  ops.alloc_compare = [](void* wanted, void* offered) {
    const Replica& idle = *static_cast<Replica*>(offered);
    // A placeholder would hand one call's failure on to later ones.
    const bool is_memory = idle.buffer.data != shortage::placeholder();
    return is_memory && idle.capacity == static_cast<Replica*>(wanted)->capacity ? 1 : 0;
  };
  static const starpu_data_copy_methods copies =
      OpenClWorkers::with_copies(GpuWorkers::copy_methods());
  ops.copy_methods = &copies;
  ops.interfaceid = STARPU_MAX_INTERFACE_ID;  // the first that StarPU leaves free
  ops.interface_size = sizeof(Replica);
  ops.name = const_cast<char*>("tesela tile");
  return ops;
}

starpu_data_interface_ops* tile_interface() {
  static starpu_data_interface_ops interface = make_interface();
  return &interface;
}

int node_of_device(int device) {
  if (device == Layout::host) return STARPU_MAIN_RAM;
  return static_cast<int>(
      starpu_worker_get_memory_node(starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device)));
}

}  // namespace

Replica& Replica::of(starpu_data_handle_t handle, int node) {
  return *static_cast<Replica*>(starpu_data_get_interface_on_node(handle, node));
}

bool Replica::has_entries() const { return !spoilt && buffer.data != shortage::placeholder(); }

void Replica::require_entries() const {
  if (spoilt) throw Error("an operand was lost when an earlier call failed");
  if (!has_entries()) throw Error("there was no memory for a tile");
}

void Tile::register_interface() { starpu_data_register_ops(tile_interface()); }

Tile& Tile::under(const Window& piece) {
  Tiling& tiling = *piece.tiling;
  return tiling.state<Tile>(piece.rect, [&](const Rect& rect) {
    Replica replica{{}, rect, tiling.element_size, tiling.live};
    if (tiling.workspace) return std::make_shared<Tile>(replica, -1, true);
    replica.buffer = tiling.home_of(rect);
    return std::make_shared<Tile>(replica, node_of_device(tiling.device), false);
  });
}

Tile& Tile::at(const Window& workspace, std::shared_ptr<void> memory) {
  return workspace.tiling->state<Tile>(workspace.rect, [&](const Rect& rect) {
    Replica replica{{static_cast<std::byte*>(memory.get()), rect.rows.size()},
                    rect,
                    workspace.tiling->element_size};
    auto kept = std::make_unique<std::shared_ptr<void>>(std::move(memory));
    replica.kept = kept.get();
    auto tile = std::make_shared<Tile>(replica, STARPU_MAIN_RAM, true);
    std::ignore = kept.release();
    return tile;
  });
}

Tile::Tile(const Replica& replica, int home_node, bool is_workspace)
    : rect_(replica.rect),
      home_node_(home_node),
      is_workspace_(is_workspace),
      has_value_(home_node >= 0) {
  Replica sized = replica;
  sized.capacity = capacity_for(replica.rect, replica.element_size);
  starpu_data_register(&handle_, home_node, &sized, tile_interface());
}

Tile::~Tile() {
  if (is_workspace_) {
    starpu_data_unregister_submit(handle_);
    return;
  }
  // Its calls have ended and brought it home, so there is nothing to wait for.
  starpu_data_set_sequential_consistency_flag(handle_, 0);
  starpu_data_unregister_no_coherency(handle_);
}

starpu_data_access_mode Tile::access(Access access, const Rect& piece) {
  if (access == Access::read) return STARPU_R;
  // Write-only access to part of a tile would lose the rest.
  const bool keeps_some = has_value_ && (access == Access::update || piece != rect_);
  has_value_ = true;
  return keeps_some ? STARPU_RW : STARPU_W;
}

}  // namespace tesela::runtime::starpu
