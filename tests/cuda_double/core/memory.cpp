#include "tests/cuda_double/core/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>

#include "tests/cuda_double/core/call.hpp"
#include "tests/cuda_double/core/settings.hpp"
#include "tests/cuda_double/counters.hpp"

namespace cuda_double {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t device_alignment = 256;
#ifdef __SANITIZE_THREAD__
constexpr std::size_t address_space = std::size_t{1} << 37;  // it leaves a program little more
#else
constexpr std::size_t address_space = std::size_t{1} << 42;
#endif

std::uintptr_t number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

auto& blocks = immortal<std::map<std::uintptr_t, std::shared_ptr<Block>>>();
std::array<std::size_t, most_devices> used_bytes;
std::array<std::size_t, most_devices> peak_bytes;

std::byte* map_pages(std::size_t size, int access) {
  void* start = mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

/// Device addresses are never reused, so a stale pointer is always recognised.
struct DeviceAddresses {
  std::byte* first = map_pages(address_space, PROT_NONE);
  std::size_t taken = 0;

  std::byte* take(std::size_t size) {
    const std::size_t offset = taken;
    taken += (size / device_alignment + 2) * device_alignment;
    require(first != nullptr && taken <= address_space, "the double has run out of address space");
    return first + offset;
  }
  [[nodiscard]] bool contain(const void* pointer) const {
    return number(pointer) - number(first) < taken;
  }
} device_addresses;

void poison_on_first_use(Block& block, std::size_t offset, std::size_t size) {
  for (std::size_t index = offset / page; index * page < offset + size; ++index) {
    if (block.touched[index]) continue;
    block.touched[index] = true;
    std::memset(block.bytes + index * page, poison, page);
  }
}

void discard(const Block& block) {
  if (block.kind == Memory::device) used_bytes[block.device] -= block.size;
  if (block.kind != Memory::registered) munmap(block.bytes, block.size);
}

void add(Block block) {
  const std::uintptr_t key = number(block.address);
  blocks[key] = std::make_shared<Block>(std::move(block));
}

}  // namespace

bool overlap(const Region& a, const Region& b) {
  if (a.empty() || b.empty()) return false;
  for (std::size_t i = 0, j = 0; i < a.height && j < b.height;) {
    const std::uintptr_t a_run = number(a.start) + i * a.pitch;
    const std::uintptr_t b_run = number(b.start) + j * b.pitch;
    if (a_run + a.width <= b_run) {
      ++i;
    } else if (b_run + b.width <= a_run) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

void* allocate(Memory kind, std::size_t size) {
  const int device = this_thread().device;
  if (kind == Memory::device && size > settings().card.memory - used_bytes[device]) return nullptr;
  std::byte* bytes = map_pages(size, PROT_READ | PROT_WRITE);
  if (!bytes) return nullptr;
  if (kind == Memory::pinned) {
    std::memset(bytes, poison, size);
    add({kind, device, bytes, bytes, size, {}});
    return bytes;
  }
  std::byte* address = device_addresses.take(size);
  add({kind, device, address, bytes, size, std::vector<bool>(size / page + 1)});
  used_bytes[device] += size;
  peak_bytes[device] = std::max(peak_bytes[device], used_bytes[device]);
  return address;
}

bool register_host(void* start, std::size_t size) {
  require_host("the range", start);
  const auto next = blocks.lower_bound(number(start));
  if (block_at(start) || (next != blocks.end() && next->first < number(start) + size)) return false;
  auto* bytes = static_cast<std::byte*>(start);
  add({Memory::registered, this_thread().device, bytes, bytes, size, {}});
  return true;
}

void release(Memory kind, void* start) {
  const auto found = blocks.find(number(start));
  require(found != blocks.end() && found->second->kind == kind,
          "the pointer does not start a live block of the kind that this call ends");
  require(found->second.use_count() == 1, "queued work still needs this memory");
  discard(*found->second);
  blocks.erase(found);
}

void release_all(int device) {
  std::erase_if(blocks, [&](const auto& entry) {
    if (entry.second->device != device) return false;
    require(entry.second.use_count() == 1, "queued work still needs this device's memory");
    discard(*entry.second);
    return true;
  });
}

std::size_t bytes_in_use(int device) { return used_bytes[device]; }

std::shared_ptr<Block> block_at(const void* pointer) {
  const auto next = blocks.upper_bound(number(pointer));
  if (next == blocks.begin()) return nullptr;
  const auto& [start, block] = *std::prev(next);
  return number(pointer) - start < block->size ? block : nullptr;
}

bool straddles_registration(const Region& region) {
  if (region.empty()) return false;
  const std::uintptr_t end =
      number(region.start) + (region.height - 1) * region.pitch + region.width;
  if (const std::shared_ptr<Block> block = block_at(region.start))
    return block->kind == Memory::registered && end > number(block->address) + block->size;
  const auto next = blocks.lower_bound(number(region.start));
  return next != blocks.end() && next->second->kind == Memory::registered && next->first < end;
}

void require_host(const char* name, const void* pointer) {
  require(pointer != nullptr, name, " is null");
  require(!device_addresses.contain(pointer), name, " must be host memory");
}

void require_aligned(const char* name, const void* pointer, std::size_t alignment) {
  require(number(pointer) % alignment == 0, name, " must be aligned to ", alignment, " bytes");
}

std::byte* Operands::anywhere(const char* name, const Region& region) {
  require(region.start != nullptr, name, " is null");
  const std::shared_ptr<Block> block = block_at(region.start);
  if (!block) {
    require(!device_addresses.contain(region.start), name,
            " points to device memory that is freed or was never allocated");
    return static_cast<std::byte*>(const_cast<void*>(region.start));
  }
  const std::size_t offset = number(region.start) - number(block->address);
  const std::size_t room = block->size - offset;
  const bool fits =
      region.width <= room &&
      (region.height == 1 || region.pitch <= (room - region.width) / (region.height - 1));
  require(fits, name, " runs past the end of its allocation: ", region.height, " runs of ",
          region.width, " bytes, ", region.pitch, " apart, with ", room, " bytes left");
  if (block->kind == Memory::device) {
    for (std::size_t run = 0; run < region.height; ++run) {
      poison_on_first_use(*block, offset + run * region.pitch, region.width);
    }
  }
  blocks_.push_back(block);
  return block->bytes + offset;
}

std::byte* Operands::on_device(const char* name, const Region& region, std::size_t alignment) {
  if (region.empty()) return nullptr;
  std::byte* bytes = anywhere(name, region);
  const std::shared_ptr<Block> block = block_at(region.start);
  require(block && block->kind == Memory::device, name, " must be device memory, not host memory");
  require(block->device == this_thread().device, name, " is on device ", block->device,
          " but the current device is ", this_thread().device);
  require_aligned(name, region.start, alignment);
  return bytes;
}

}  // namespace cuda_double

std::size_t cuda_double_peak_bytes(int device) {
  const cuda_double::Call call(__func__);
  cuda_double::require_device(device);
  return cuda_double::peak_bytes[device];
}
