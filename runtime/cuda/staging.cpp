#include "runtime/cuda/staging.hpp"

#include <cstring>
#include <limits>

namespace tesela::runtime::gpu {
namespace {

constexpr std::size_t slot_bytes = std::size_t{8} << 20;
constexpr Index entries_worth_a_crew = 1 << 16;

/// The host's half of a chunk, which CUDA calls in stream order.
struct HostCopy {
  Transfer chunk;
  Buffer slot;
  bool to_slot;
  Crew& crew;

  void copy_share(int member, int size) const {
    const Rect& rect = chunk.rect;
    for (Index j = rect.cols.size() * member / size; j < rect.cols.size() * (member + 1) / size;
         ++j) {
      const Index col = rect.cols.begin + j;
      const Rect live = Rect{rect.rows, {col, col + 1}}.trimmed(chunk.live).within(rect);
      if (live.empty()) continue;
      std::byte* const in_slot = slot.at(live.rows.begin, j, chunk.element_size).data;
      std::byte* const at_home = chunk.host.at(live.rows.begin, j, chunk.element_size).data;
      std::memcpy(to_slot ? in_slot : at_home, to_slot ? at_home : in_slot,
                  static_cast<std::size_t>(live.rows.size()) * chunk.element_size);
    }
  }

  static void CUDART_CB run(void* pointer) {
    const std::unique_ptr<const HostCopy> self(static_cast<const HostCopy*>(pointer));
    if (self->chunk.rect.area() < entries_worth_a_crew) {
      self->copy_share(0, 1);
      return;
    }
    const Crew::Work work = [&](int member, int size) { self->copy_share(member, size); };
    self->crew.run(&work);
  }
};

/// Calls `whole(from's pitch, to's pitch, width)` in bytes, or `column(from, to, bytes)` for each
/// column if a pitch is past CUDA's largest.
void by_pitch(const Buffer& from, const Buffer& to, const Rect& shape, std::size_t size,
              const auto& whole, const auto& column) {
  const auto bytes = [&](Index entries) { return static_cast<std::size_t>(entries) * size; };
  const std::size_t width = bytes(shape.rows.size());
  if (bytes(std::max(from.ld, to.ld)) <= std::numeric_limits<int>::max()) {
    blas::check(whole(bytes(from.ld), bytes(to.ld), width), "copying a tile");
    return;
  }
  for (Index j = 0; j < shape.cols.size(); ++j)
    blas::check(column(from.at(0, j, size).data, to.at(0, j, size).data, width), "copying a tile");
}

}  // namespace

Transfer Transfer::part(const Rect& inner) const {
  const Rect offset = inner.within(rect);
  return {host.at(offset.rows.begin, offset.cols.begin, element_size),
          device.at(offset.rows.begin, offset.cols.begin, element_size),
          inner,
          live,
          element_size,
          pinned};
}

Staging::Staging(cudaMemcpyKind direction, Crew& crew)
    : direction_(direction), crew_(crew), cores_(make_stream()) {
  for (Slot& slot : ring_) {
    void* memory = nullptr;
    blas::check(cudaHostAlloc(&memory, slot_bytes, cudaHostAllocDefault),
                "pinning a staging buffer");
    slot.memory.reset(static_cast<std::byte*>(memory));
    slot.filled = make_event();
    slot.emptied = make_event();
  }
}

void Staging::copy(const Transfer& transfer, cudaStream_t stream) {
  const std::scoped_lock lock(mutex_);
  // From pinned memory, only what the diagonal crosses needs the ring.
  Rect staged = transfer.rect;
  if (transfer.pinned) {
    Rect direct = transfer.rect;
    if (transfer.live == Part::upper) {
      staged.cols.end = direct.cols.begin =
          std::clamp(staged.rows.end, staged.cols.begin, staged.cols.end);
    } else {
      const Index last_crossed = transfer.live == Part::lower ? staged.cols.end : 0;
      staged.rows.end = direct.rows.begin =
          std::clamp(last_crossed, staged.rows.begin, staged.rows.end);
    }
    try {
      if (!direct.empty()) over_bus(transfer.part(direct), transfer.part(direct).host, stream);
    } catch (const Error&) {
      staged = transfer.rect;  // CUDA refuses a copy across parts that were pinned one by one
    }
  }
  if (staged.empty()) return;

  const auto capacity = static_cast<Index>(slot_bytes / transfer.element_size);
  const Index height = std::min(staged.rows.size(), capacity);
  const Index width = capacity / height;
  for (Index col = staged.cols.begin; col < staged.cols.end; col += width) {
    for (Index row = staged.rows.begin; row < staged.rows.end; row += height) {
      through_slot(transfer.part(staged & Rect{{row, row + height}, {col, col + width}}), stream);
    }
  }
  if (direction_ == cudaMemcpyDeviceToHost) {
    follow(stream, ring_[(next_ + ring_.size() - 1) % ring_.size()].emptied);
  }
}

void Staging::through_slot(const Transfer& chunk, cudaStream_t stream) {
  const Slot& slot = ring_[next_];
  next_ = (next_ + 1) % ring_.size();
  const Buffer buffer{slot.memory.get(), chunk.rect.rows.size()};
  const bool upload = direction_ == cudaMemcpyHostToDevice;
  cudaStream_t filler = upload ? cores_.get() : stream;
  cudaStream_t emptier = upload ? stream : cores_.get();

  follow(filler, slot.emptied);
  upload ? on_cores(chunk, buffer) : over_bus(chunk, buffer, stream);
  record(slot.filled, filler);
  follow(emptier, slot.filled);
  upload ? over_bus(chunk, buffer, stream) : on_cores(chunk, buffer);
  record(slot.emptied, emptier);
}

void Staging::on_cores(const Transfer& transfer, const Buffer& slot) const {
  auto copy = std::make_unique<HostCopy>(
      HostCopy{transfer, slot, direction_ == cudaMemcpyHostToDevice, crew_});
  blas::check(cudaLaunchHostFunc(cores_.get(), HostCopy::run, copy.get()),
              "queueing a staging copy");
  std::ignore = copy.release();
}

void Staging::over_bus(const Transfer& transfer, const Buffer& host, cudaStream_t stream) const {
  const bool upload = direction_ == cudaMemcpyHostToDevice;
  copy_columns(upload ? host : transfer.device, upload ? transfer.device : host, transfer.rect,
               transfer.element_size, direction_, stream);
}

void copy_columns(const Buffer& from, const Buffer& to, const Rect& shape, std::size_t size,
                  cudaMemcpyKind direction, cudaStream_t stream) {
  by_pitch(
      from, to, shape, size,
      [&](std::size_t from_pitch, std::size_t to_pitch, std::size_t width) {
        return cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, width,
                                 static_cast<std::size_t>(shape.cols.size()), direction, stream);
      },
      [&](const void* source, void* target, std::size_t bytes) {
        return cudaMemcpyAsync(target, source, bytes, direction, stream);
      });
}

void copy_to_peer(const Buffer& from, int from_device, const Buffer& to, int to_device,
                  const Rect& shape, std::size_t size, cudaStream_t stream) {
  by_pitch(
      from, to, shape, size,
      [&](std::size_t from_pitch, std::size_t to_pitch, std::size_t width) {
        const auto columns = static_cast<std::size_t>(shape.cols.size());
        cudaMemcpy3DPeerParms copy{};
        copy.srcDevice = from_device;
        copy.dstDevice = to_device;
        copy.srcPtr = {from.data, from_pitch, width, columns};
        copy.dstPtr = {to.data, to_pitch, width, columns};
        copy.extent = {width, columns, 1};
        return cudaMemcpy3DPeerAsync(&copy, stream);
      },
      [&](const void* source, void* target, std::size_t bytes) {
        return cudaMemcpyPeerAsync(target, to_device, source, from_device, bytes, stream);
      });
}

}  // namespace tesela::runtime::gpu
