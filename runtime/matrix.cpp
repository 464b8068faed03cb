#include <tesela/matrix.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>

#include "runtime/gpu.hpp"
#include "runtime/network.hpp"
#include "runtime/pages.hpp"
#include "runtime/plan.hpp"
#include "runtime/recorder.hpp"
#include "runtime/starpu/engine.hpp"
#include "runtime/together.hpp"

namespace tesela {
namespace {

std::string shape_text(Index rows, Index cols) {
  return std::to_string(rows) + " x " + std::to_string(cols);
}

void check_array(Index rows, Index cols, Index ld, std::size_t element_size) {
  if (rows < 0 || cols < 0) throw Error("a matrix cannot be " + shape_text(rows, cols));
  if (ld < std::max<Index>(rows, 1)) {
    throw Error("the leading dimension " + std::to_string(ld) + " is too small for " +
                std::to_string(rows) + " rows");
  }
  if (cols > std::numeric_limits<Index>::max() / 2 / static_cast<Index>(element_size) / ld) {
    throw Error("an array of " + shape_text(ld, cols) + " is too large to address");
  }
}

/// Zeroed.
std::shared_ptr<void> allocate_bytes(std::size_t bytes) {
  // The C library reuses what was freed, which costs far less than new pages do.
  std::size_t room = bytes + runtime::cache_line;
  void* data = std::calloc(room, 1);
  if (data == nullptr) throw Error("cannot allocate " + std::to_string(bytes >> 20) + " MiB");
  const std::shared_ptr<void> whole(data, std::free);
  std::shared_ptr<void> aligned(whole, std::align(runtime::cache_line, bytes, data, room));
  runtime::ask_for_huge_pages(data, room);
  return aligned;
}

/// Makes this rank's share with `make(rows, cols)`. A failure on any rank throws on all.
template <class Make>
Layout share_out(const Grid& grid, Index rows, Index cols, TileShape block,
                 std::size_t element_size, const Make& make) {
  if (!grid.network() && grid.size() > 1)
    throw Error("a grid that is only described holds no entries");
  return runtime::together(grid, [&] {
    const Layout whole = Layout::unallocated(grid, rows, cols, block, element_size);
    const Distribution& shares = *whole.distribution;
    Layout layout = make(shares.rows.local_extent(), shares.cols.local_extent());
    layout.distribution = whole.distribution;
    layout.rows = rows;
    layout.cols = cols;
    static std::byte no_entries;  // null would mean unallocated
    if (layout.data == nullptr) layout.data = &no_entries;
    const runtime::Company ranks(grid);
    for (const Index value : {rows, cols, shares.rows.block, shares.cols.block}) {
      const Index least = ranks.agree(value);
      if (least != -ranks.agree(-value))
        throw Error("the ranks disagree on the matrix's shape or block");
    }
    return layout;
  });
}

}  // namespace

Layout Layout::allocate(Index rows, Index cols, std::size_t element_size) {
  check_array(rows, cols, std::max<Index>(rows, 1), element_size);
  // Columns a multiple of 1 KiB apart would compete for the same cache sets.
  const bool aliases = rows * static_cast<Index>(element_size) % 1024 == 0 && rows > 0 && cols > 1;
  const Index ld = std::max<Index>(rows, 1) + (aliases ? 64 / static_cast<Index>(element_size) : 0);
  std::shared_ptr<void> memory = allocate_bytes(static_cast<std::size_t>(ld * cols) * element_size);
  Layout layout = on_host(memory.get(), rows, cols, ld, element_size);
  layout.memory = std::move(memory);
  return layout;
}

Layout Layout::on_host(const void* data, Index rows, Index cols, Index ld,
                       std::size_t element_size) {
  check_array(rows, cols, ld, element_size);
  if (data == nullptr && rows > 0 && cols > 0) throw Error("the array is null");
  Layout layout;
  layout.data = static_cast<std::byte*>(const_cast<void*>(data));
  layout.ld = ld;
  layout.element_size = element_size;
  layout.rows = rows;
  layout.cols = cols;
  return layout;
}

Layout Layout::on_device(const void* data, Index rows, Index cols, Index ld,
                         std::size_t element_size, Stream stream) {
  Layout layout = on_host(data, rows, cols, ld, element_size);
  if (rows == 0 || cols == 0) return layout;
  if (reinterpret_cast<std::uintptr_t>(data) % element_size != 0) {
    throw Error("an array on a GPU must be aligned to its entries");
  }
  layout.device = runtime::gpu::device_holding(data);
  layout.stream = stream;
  return layout;
}

Layout Layout::unallocated(const Grid& grid, Index rows, Index cols, TileShape block,
                           std::size_t element_size) {
  check_array(rows, cols, std::max<Index>(rows, 1), element_size);
  if (block.rows == 0 && block.cols == 0) {
    const runtime::Recording* const recording = runtime::Recording::current();
    const Machine planned = grid.network()         ? grid.network()->common_machine()
                            : recording != nullptr ? recording->machine()
                                                   : machine();
    block.rows = block.cols =
        runtime::default_block(std::max(rows, cols), grid.size(), planned, settings());
  }
  if (block.rows < 1 || block.cols < 1)
    throw Error("a block cannot be " + shape_text(block.rows, block.cols));
  Layout layout;
  layout.element_size = element_size;
  layout.rows = rows;
  layout.cols = cols;
  layout.distribution = std::make_shared<Distribution>(
      Distribution{grid,
                   {rows, block.rows, grid.rows(), grid.rank() % grid.rows()},
                   {cols, block.cols, grid.cols(), grid.rank() / grid.rows()}});
  return layout;
}

Layout Layout::distribute(const Grid& grid, Index rows, Index cols, TileShape block,
                          std::size_t element_size) {
  return share_out(grid, rows, cols, block, element_size, [&](Index height, Index width) {
    return allocate(height, width, element_size);
  });
}

Layout Layout::on_grid(const Grid& grid, const void* local, Index rows, Index cols, Index ld,
                       TileShape block, std::size_t element_size) {
  return share_out(grid, rows, cols, block, element_size, [&](Index height, Index width) {
    if (block.rows == 0) throw Error("the block of an existing array must be given");
    return on_host(local, height, width, ld, element_size);
  });
}

Layout Layout::similar(Index height, Index width, std::size_t size) const {
  if (distribution) {
    const TileShape block{distribution->rows.block, distribution->cols.block};
    return (data == nullptr ? unallocated : distribute)(distribution->grid, height, width, block,
                                                        size);
  }
  if (device == host || height == 0 || width == 0) return allocate(height, width, size);
  check_array(height, width, height, size);
  const std::size_t bytes = static_cast<std::size_t>(height * width) * size;
  std::shared_ptr<void> array =
      runtime::gpu::allocate(device, bytes, stream, runtime::starpu::free_idle_gpu_memory);
  Layout layout = on_device(array.get(), height, width, height, size, stream);
  layout.memory = std::move(array);
  return layout;
}

Layout Layout::block(Index first_row, Index first_col, Index height, Index width) const {
  Layout view = *this;
  if (first_row < 0 || first_col < 0 || height < 0 || width < 0 ||
      height > (transposed ? cols : rows) - first_row ||
      width > (transposed ? rows : cols) - first_col) {
    throw Error("a block of " + shape_text(height, width) + " at (" + std::to_string(first_row) +
                ", " + std::to_string(first_col) + ") lies outside the matrix");
  }
  view.row += transposed ? first_col : first_row;
  view.col += transposed ? first_row : first_col;
  view.rows = transposed ? width : height;
  view.cols = transposed ? height : width;
  return view;
}

std::byte* Layout::entry(Index i, Index j) const {
  if (transposed) std::swap(i, j);
  if (i < 0 || j < 0 || i >= rows || j >= cols) throw Error("the entry lies outside the matrix");
  if (device != host || data == nullptr) throw Error("the entry is not in host memory");
  if (conjugated) throw Error("an entry of a conjugating view has no address");
  i += row;
  j += col;
  if (distribution) {
    const Axis& down = distribution->rows;
    const Axis& across = distribution->cols;
    if (down.owner(i) != down.position || across.owner(j) != across.position) {
      throw Error("the entry is on another rank");
    }
    i = down.to_local(i);
    j = across.to_local(j);
  }
  return data + (i + j * ld) * static_cast<Index>(element_size);
}

}  // namespace tesela
