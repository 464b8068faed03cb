#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include <tesela/types.hpp>

#include "runtime/pages.hpp"

namespace tesela::runtime {

/// Aligned and uninitialised, so that the threads that fill it are the first to touch it. It has at
/// least one entry, since a tile cannot be empty.
template <class T>
class HostArray {
public:
  explicit HostArray(Index size = 0)
      : size_(std::max<Index>(size, 1)),
        data_(allocate_aligned<T>(static_cast<std::size_t>(size_))) {
    *data_ = {};
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::span<T> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  /// The rest of a huge page that was touched goes back to the system.
  void shorten(Index size) {
    size = std::max<Index>(size, 1);
    void* rest = data() + size;
    auto bytes = static_cast<std::size_t>(std::exchange(size_, size) - size) * sizeof(T);
    constexpr std::size_t unit = std::size_t{1} << 16;  // whole pages on every processor
    if (bytes >= 4 * unit && std::align(unit, unit, rest, bytes) != nullptr)
      madvise(rest, bytes / unit * unit, MADV_DONTNEED);
  }
  T& operator[](Index k) const { return data_.get()[k]; }

private:
  Index size_;
  Allocated<T> data_;
};

}  // namespace tesela::runtime
