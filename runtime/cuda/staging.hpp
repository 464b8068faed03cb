#pragma once

#include <array>
#include <mutex>

#include "runtime/cuda/crew.hpp"
#include "runtime/cuda/handles.hpp"
#include "runtime/tiling.hpp"

namespace tesela::runtime::gpu {

/// The two ends of a tile's copy between host and GPU.
struct Transfer {
  Buffer host;
  Buffer device;
  Rect rect;              ///< where the tile lies relative to the diagonal
  Part live = Part::all;  ///< no other entry of host memory is touched
  std::size_t element_size = 0;
  bool pinned = false;

  [[nodiscard]] Transfer part(const Rect& inner) const;
};

/// Queues a copy of a rectangle's worth of entries, each of `size` bytes.
void copy_columns(const Buffer& from, const Buffer& to, const Rect& shape, std::size_t size,
                  cudaMemcpyKind direction, cudaStream_t stream);

/// The same from one GPU to another, by CUDA's numbers for them.
void copy_to_peer(const Buffer& from, int from_device, const Buffer& to, int to_device,
                  const Rect& shape, std::size_t size, cudaStream_t stream);

/// Moves tiles one way between host memory and the current GPU, and never blocks the thread that
/// asks. Pageable memory goes through a small pinned ring, because pinning it would take longer
/// than the computation: cores fill or empty one slot while the bus carries another.
class Staging {
public:
  Staging(cudaMemcpyKind direction, Crew& crew);

  /// The copy is complete when the work queued on `stream` is.
  void copy(const Transfer& transfer, cudaStream_t stream);

private:
  struct Slot {
    std::unique_ptr<std::byte, Destroy<cudaFreeHost>> memory;
    OwnedEvent filled;
    OwnedEvent emptied;
  };

  void over_bus(const Transfer& transfer, const Buffer& host, cudaStream_t stream) const;
  void on_cores(const Transfer& transfer, const Buffer& slot) const;
  void through_slot(const Transfer& chunk, cudaStream_t stream);

  cudaMemcpyKind direction_;
  Crew& crew_;
  OwnedStream cores_;  ///< orders the host's half of each chunk
  std::array<Slot, 3> ring_;
  std::size_t next_ = 0;
  std::mutex mutex_;
};

}  // namespace tesela::runtime::gpu
