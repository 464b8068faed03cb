// Copies and fills. Which of them wait follows "API synchronization behavior" in the CUDA runtime's
// reference; where that leaves a choice, a program must be right under both.

#include <cstring>
#include <optional>

#include "tests/cuda_double/core/streams.hpp"
#include "tests/cuda_double/cudart/entry.hpp"

using namespace cuda_double;

namespace {

struct Shape {
  std::size_t width;
  std::size_t height = 1;
};

/// One end of a copy, as the program names it.
struct End {
  const void* start;
  std::size_t pitch = 0;

  [[nodiscard]] Region region(Shape shape) const {
    return {start, shape.width, shape.height, pitch};
  }
};

/// Where the bytes of one end are.
struct Place {
  std::byte* bytes;
  std::size_t pitch;
  bool on_device;
  bool pageable;

  [[nodiscard]] std::byte* run(std::size_t index) const { return bytes + index * pitch; }
};

struct Copy {
  Shape shape;
  Place to;
  Place from;
  Operands operands;
};

Place locate(Operands& operands, const char* name, const Region& region) {
  const auto block = block_at(region.start);
  return {operands.anywhere(name, region), region.pitch, block && block->kind == Memory::device,
          !block};
}

bool empty(Shape shape) { return shape.width == 0 || shape.height == 0; }

Copy checked_copy(End to, End from, Shape shape, cudaMemcpyKind kind) {
  const Region target = to.region(shape);
  const Region source = from.region(shape);
  Copy copy{shape, {}, {}, {}};
  copy.to = locate(copy.operands, "the destination", target);
  copy.from = locate(copy.operands, "the source", source);
  constexpr cudaMemcpyKind kinds[2][2] = {{cudaMemcpyHostToHost, cudaMemcpyHostToDevice},
                                          {cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}};
  require(kind == cudaMemcpyDefault || kind == kinds[copy.from.on_device][copy.to.on_device],
          "the direction does not match the pointers");
  require(!overlap(target, source), "the source and the destination overlap");
  return copy;
}

void require_pitches(End to, End from, Shape shape) {
  for (const std::size_t pitch : {to.pitch, from.pitch}) {
    require(shape.width <= pitch, "the width ", shape.width, " exceeds the pitch ", pitch);
    require(pitch <= largest_pitch, "the pitch ", pitch, " exceeds cudaDevAttrMaxPitch");
  }
}

void move_bytes(Place to, Place from, Shape shape) {
  for (std::size_t i = 0; i < shape.height; ++i) std::memcpy(to.run(i), from.run(i), shape.width);
}

Ticket enqueue_copy(Stream& stream, Copy copy) {
  return enqueue(
      stream, [to = copy.to, from = copy.from, shape = copy.shape] { move_bytes(to, from, shape); },
      std::move(copy.operands));
}

Place packed(std::vector<std::byte>& buffer, Shape shape) {
  return {buffer.data(), shape.width, false, true};
}

std::vector<std::byte> stage(Place from, Shape shape) {
  std::vector<std::byte> staged(shape.width * shape.height);
  move_bytes(packed(staged, shape), from, shape);
  return staged;
}

/// When the source of a staged copy is the program's again.
enum class Source : char { free_on_return, kept_until_done };

void enqueue_staged(Stream& stream, Copy copy, Source source) {
  auto body = [staged = stage(copy.from, copy.shape), to = copy.to, from = copy.from,
               shape = copy.shape, source]() mutable {
    const Place buffer = packed(staged, shape);
    for (std::size_t i = 0; source == Source::kept_until_done && i < shape.height; ++i) {
      require(std::memcmp(buffer.run(i), from.run(i), shape.width) == 0,
              "a pageable source may be read at any time until the copy is done, but it changed");
    }
    move_bytes(to, buffer, shape);
  };
  enqueue(stream, std::move(body), std::move(copy.operands));
}

void copy_blocking(End to, End from, Shape shape, cudaMemcpyKind kind) {
  if (empty(shape)) return;
  Copy copy = checked_copy(to, from, shape, kind);
  if (copy.from.pageable && copy.to.on_device) {
    // The call returns once the source is staged, which may be before the device has the bytes.
    synchronize(find_stream(cudaStreamLegacy));
    enqueue_staged(find_stream(cudaStreamLegacy), std::move(copy), Source::free_on_return);
    return;
  }
  const bool waits = !(copy.from.on_device && copy.to.on_device);
  const Ticket ticket = enqueue_copy(find_stream(cudaStreamLegacy), std::move(copy));
  if (waits) finish(ticket);
}

void copy_async(End to, End from, Shape shape, cudaMemcpyKind kind, cudaStream_t handle) {
  Stream& stream = find_stream(handle);  // A copy may use another device's stream.
  if (empty(shape)) return;
  Copy copy = checked_copy(to, from, shape, kind);
  if (copy.from.pageable && copy.to.on_device) {
    enqueue_staged(stream, std::move(copy), Source::kept_until_done);
    return;
  }
  const bool waits = !copy.from.on_device && !copy.to.on_device;
  const Ticket ticket = enqueue_copy(stream, std::move(copy));
  if (waits) finish(ticket);
}

struct PeerCopy {
  End to;
  int to_device;
  End from;
  int from_device;
  Shape shape;
};

void require_owners(const PeerCopy& copy) {
  const auto owned = [](End end, int device) {
    const auto block = block_at(end.start);
    return block && block->kind == Memory::device && block->device == device;
  };
  require(
      empty(copy.shape) || (owned(copy.to, copy.to_device) && owned(copy.from, copy.from_device)),
      "a pointer is not live memory of the device named for it");
}

void peer_async(const PeerCopy& copy, cudaStream_t stream) {
  require_owners(copy);
  copy_async(copy.to, copy.from, copy.shape, cudaMemcpyDeviceToDevice, stream);
}

/// Serialized with all work on the current device and on both peers.
void peer_blocking(const PeerCopy& copy) {
  require_owners(copy);
  for (const int device : {copy.to_device, copy.from_device, this_thread().device}) {
    synchronize_device(device);
  }
  copy_blocking(copy.to, copy.from, copy.shape, cudaMemcpyDeviceToDevice);
  synchronize(find_stream(cudaStreamLegacy));
}

/// A three-dimensional copy, as one copy for each slice.
std::vector<PeerCopy> slices(const cudaMemcpy3DPeerParms& copy) {
  require(copy.srcArray == nullptr && copy.dstArray == nullptr, "the double has no CUDA arrays");
  const cudaExtent extent = copy.extent;
  const auto end = [&](const cudaPitchedPtr& array, cudaPos position, std::size_t slice) {
    require(position.x + extent.width <= array.pitch && position.y + extent.height <= array.ysize,
            "the extent does not fit the pitched pointer");
    const std::size_t run = (position.z + slice) * array.ysize + position.y;
    return End{static_cast<std::byte*>(array.ptr) + run * array.pitch + position.x, array.pitch};
  };
  std::vector<PeerCopy> result;
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    result.push_back({end(copy.dstPtr, copy.dstPos, slice), copy.dstDevice,
                      end(copy.srcPtr, copy.srcPos, slice), copy.srcDevice,
                      Shape{extent.width, extent.height}});
    require_pitches(result.back().to, result.back().from, result.back().shape);
  }
  return result;
}

void fill(void* start, int value, std::size_t size, cudaStream_t handle) {
  Stream& stream = launch_stream(handle);
  if (size == 0) return;
  Operands operands;
  std::byte* bytes = operands.on_device("the destination", {start, size}, 1);
  enqueue(
      stream, [=] { std::memset(bytes, value, size); }, std::move(operands));
}

/// A copy reports a fault of earlier work.
constexpr cudaError_t fault = cudaErrorLaunchFailure;

/// Without a stream, the copy is a blocking one. Ends without pitches are one run each.
cudaError_t copy_call(const char* function, End to, End from, Shape shape, cudaMemcpyKind kind,
                      std::optional<cudaStream_t> stream = {}) {
  return runtime_call(function, fault, [&] {
    if (to.pitch > 0 || from.pitch > 0 || shape.height > 1) require_pitches(to, from, shape);
    // No abort, since the runtime gives a program no other way to find this out.
    if (straddles_registration(to.region(shape)) || straddles_registration(from.region(shape)))
      return cudaErrorInvalidValue;
    stream ? copy_async(to, from, shape, kind, *stream) : copy_blocking(to, from, shape, kind);
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return copy_call(__func__, {dst}, {src}, {count}, kind);
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_call(__func__, {dst}, {src}, {count}, kind, stream);
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy_call(__func__, {dst, dpitch}, {src, spitch}, {width, height}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_call(__func__, {dst, dpitch}, {src, spitch}, {width, height}, kind, stream);
}

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return runtime_call(__func__, fault, [&] {
    peer_blocking({{dst}, dstDevice, {src}, srcDevice, {count}});
  });
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice,
                                size_t count, cudaStream_t stream) {
  return runtime_call(__func__, fault, [&] {
    peer_async({{dst}, dstDevice, {src}, srcDevice, {count}}, stream);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) {
  return runtime_call(__func__, fault, [&] {
    for (const PeerCopy& slice : slices(*p)) peer_blocking(slice);
  });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return runtime_call(__func__, fault, [&] {
    for (const PeerCopy& slice : slices(*p)) peer_async(slice, stream);
  });
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return runtime_call(__func__, fault, [&] { fill(devPtr, value, count, cudaStreamLegacy); });
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return runtime_call(__func__, fault, [&] { fill(devPtr, value, count, stream); });
}
