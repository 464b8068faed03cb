#pragma once

// Device and pinned memory. A device address is mapped without access, so the host faults on it,
// and its bytes are kept elsewhere.

#include <cstddef>
#include <memory>
#include <vector>

namespace cuda_double {

/// Reads as NaN in every floating-point type and as -1 in every integer type.
constexpr int poison = 0xff;

enum class Memory : char { device, pinned, registered };

struct Block {
  Memory kind;
  int device;
  std::byte* address;  ///< as the program knows it
  std::byte* bytes;    ///< where the contents are
  std::size_t size;
  std::vector<bool> touched;  ///< Device memory is poisoned page by page, on first use.
};

/// `height` runs of `width` bytes, `pitch` bytes apart.
struct Region {
  const void* start = nullptr;
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t pitch = 0;

  [[nodiscard]] bool empty() const { return width == 0 || height == 0; }
};

bool overlap(const Region& a, const Region& b);

/// Null if the memory is exhausted.
void* allocate(Memory kind, std::size_t size);
/// False if some of the range is pinned already.
bool register_host(void* start, std::size_t size);
/// Ends the block that starts at `start`, which no queued work may need.
void release(Memory kind, void* start);
void release_all(int device);
std::size_t bytes_in_use(int device);

/// Null for pageable or freed memory.
std::shared_ptr<Block> block_at(const void* pointer);
/// Whether a region is neither inside one registered range nor outside all of them.
bool straddles_registration(const Region& region);
/// Checks that the program may dereference `pointer`.
void require_host(const char* name, const void* pointer);

/// The memory that one piece of work needs until it has run.
class Operands {
public:
  /// The contents of a region of any memory, after a check of its bounds.
  std::byte* anywhere(const char* name, const Region& region);
  /// The same for a region that must be on the current device. Null if it is empty.
  std::byte* on_device(const char* name, const Region& region, std::size_t alignment);

private:
  std::vector<std::shared_ptr<Block>> blocks_;
};

void require_aligned(const char* name, const void* pointer, std::size_t alignment);

}  // namespace cuda_double
