#include "runtime/starpu/buffers.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

#include "runtime/pages.hpp"
#include "runtime/process.hpp"

namespace tesela::runtime::starpu {
namespace {

/// The C library reuses smaller ones itself.
constexpr std::size_t least_kept = 256 << 10;

struct Buffers {
  using Idle = std::multimap<std::size_t, Allocated<std::byte>>;

  std::mutex mutex;
  Idle idle;
  std::map<void*, Idle::node_type> in_use;  ///< whole nodes, so that a return allocates nothing
};

}  // namespace

void* take_buffer(std::size_t bytes) noexcept try {
  if (bytes < least_kept) return allocate_aligned<std::byte>(bytes).release();
  auto& buffers = per_process<Buffers>();
  const std::scoped_lock lock(buffers.mutex);
  auto fit = buffers.idle.lower_bound(bytes);
  if (fit == buffers.idle.end() || fit->first > 8 * bytes) {
    // The new one takes the place of one that does not fit, so that sizes do not pile up.
    if (!buffers.idle.empty()) buffers.idle.erase(buffers.idle.begin());
    fit = buffers.idle.emplace(bytes, allocate_aligned<std::byte>(bytes));
  }
  void* const data = fit->second.get();
  auto& place = buffers.in_use[data];
  place = buffers.idle.extract(fit);
  return data;
} catch (const std::bad_alloc&) {
  free_idle_host_buffers();
  return nullptr;
}

void return_buffer(void* data) noexcept {
  auto& buffers = per_process<Buffers>();
  const std::scoped_lock lock(buffers.mutex);
  if (auto used = buffers.in_use.extract(data)) {
    buffers.idle.insert(std::move(used.mapped()));
  } else {
    std::free(data);
  }
}

void free_idle_host_buffers() noexcept {
  auto& buffers = per_process<Buffers>();
  const std::scoped_lock lock(buffers.mutex);
  buffers.idle.clear();
}

}  // namespace tesela::runtime::starpu
