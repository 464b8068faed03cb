#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace tesela::runtime {

constexpr std::size_t cache_line = 64;

/// They spare the TLB as a kernel steps across columns, and the page faults of a first use.
inline void ask_for_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
}

struct Free {
  void operator()(void* data) const { std::free(data); }
};
template <class T>
using Allocated = std::unique_ptr<T, Free>;

/// Uninitialised, and on a cache line. Throws if there is no memory.
template <class T>
Allocated<T> allocate_aligned(std::size_t count) {
  void* data = nullptr;
  const std::size_t bytes =
      count * sizeof(T);  // NOLINT(bugprone-sizeof-expression): of pointers too
  if (posix_memalign(&data, cache_line, bytes) != 0) throw std::bad_alloc();
  ask_for_huge_pages(data, bytes);
  return Allocated<T>(static_cast<T*>(data));
}

}  // namespace tesela::runtime
