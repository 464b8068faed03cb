#include "tests/support/placed.hpp"

#include <cstring>
#include <random>

#include <boost/test/unit_test.hpp>

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tesela::test {
namespace {

std::shared_ptr<void> allocate([[maybe_unused]] Memory kind, std::size_t bytes) {
#if TESELA_CUDA
  void* data = nullptr;
  if (kind == Memory::device) {
    BOOST_REQUIRE(cudaMalloc(&data, bytes) == cudaSuccess);
    return {data, [](void* array) {
              cudaStreamSynchronize(nullptr);  // an upload that nothing read may be under way
              cudaFree(array);
            }};
  }
  if (kind == Memory::pinned) {
    BOOST_REQUIRE(cudaMallocHost(&data, bytes) == cudaSuccess);
    return {data, cudaFreeHost};
  }
#endif
  return {std::malloc(bytes), std::free};
}

void transfer([[maybe_unused]] Memory kind, void* to, const void* from, std::size_t bytes) {
#if TESELA_CUDA
  if (kind == Memory::device) {
    BOOST_REQUIRE(cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess);
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

void on_places(const std::string& tiles, const std::function<void(const Place&)>& body) {
  // Ranks that outnumber the cores are slow, so each time takes every other grid. All draw alike.
  static std::minstd_rand coin;  // NOLINT(bugprone-random-generator-seed)
  const std::vector<Place> all = places();
  const bool thinned = all.front().grid.size() > 2;
  for (std::size_t i = thinned ? coin() / 2 % 2 : 0; i < all.size(); i += thinned ? 2 : 1) {
    const Place& place = all[i];
    BOOST_TEST_CONTEXT(tiles << ", memory " << static_cast<int>(place.memory) << ", grid "
                             << place.grid.rows() << " x " << place.grid.cols()) {
      body(place);
    }
  }
}

/// After all tests: the back end that the environment names is the one that ran.
struct BackEndCheck {
  static void teardown() {
    const Settings chosen = settings();
    const Statistics counts = statistics();
    BOOST_TEST(std::ssize(machine().gpus) == chosen.gpus.value_or(std::ssize(machine().gpus)));
    for (int gpu = 0; gpu < chosen.gpus.value_or(0); ++gpu)
      BOOST_TEST(counts.gpu_tasks.at(gpu) > 0);
    if (machine().gpus.empty()) BOOST_TEST(counts.cpu_tasks > 0);
  }
};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(BackEndCheck);

WithTile::WithTile(std::optional<TileShape> tile, std::optional<Index> direct_below) {
  Settings changed = before_;
  changed.tile = tile;
  changed.direct_below = direct_below;
  configure(changed);
}

WithTile::~WithTile() { configure(before_); }

void on_every_place(TileShape tile, const std::function<void(const Place&)>& body) {
  const WithTile tiled(tile);
  on_places("tile " + std::to_string(tile.rows) + " x " + std::to_string(tile.cols), body);
}

void on_every_place(const std::function<void(const Place&)>& body) {
  for (const TileShape tile : {TileShape{8, 8}, {20, 6}, {7, 12}}) on_every_place(tile, body);
  on_places("default tiles", body);
}

Distribution deal(const Place& place, Index rows, Index cols) {
  const Grid& grid = place.grid;
  const Index usual = rows < 200 ? 16 : 128;
  const TileShape block = settings().tile.value_or(TileShape{usual, usual});
  return {grid,
          {rows, block.rows, grid.rows(), grid.rank() % grid.rows()},
          {cols, block.cols, grid.cols(), grid.rank() / grid.rows()}};
}

Array::Array(const Place& place, Index rows, Index cols, std::size_t element_size,
             const void* entries)
    : kind_(place.memory), distribution_(deal(place, rows, cols)), element_size_(element_size) {
  bytes_ = static_cast<std::size_t>(ld() * distribution_.cols.local_extent() + 1) * element_size;
  std::vector<std::byte> share(bytes_);
  for_each_entry([&](std::size_t local, std::size_t global) {
    std::memcpy(&share[local], static_cast<const std::byte*>(entries) + global, element_size);
  });
  memory_ = allocate(kind_, bytes_);
  transfer(kind_, data(), share.data(), bytes_);
}

std::vector<std::byte> Array::read() const {
  std::vector<std::byte> share(bytes_);
  transfer(kind_, share.data(), data(), bytes_);
  std::vector<std::byte> whole(
      static_cast<std::size_t>(distribution_.rows.extent * distribution_.cols.extent) *
      element_size_);
  for_each_entry([&](std::size_t local, std::size_t global) {
    std::memcpy(&whole[global], &share[local], element_size_);
  });
  if (kind_ == Memory::grid) merge_shares(whole);
  return whole;
}

void Array::for_each_entry(const std::function<void(std::size_t, std::size_t)>& visit) const {
  const auto& [grid, rows, cols] = distribution_;
  for (Index j = 0; j < cols.local_extent(); ++j) {
    for (Index i = 0; i < rows.local_extent(); ++i) {
      visit(static_cast<std::size_t>(i + j * ld()) * element_size_,
            static_cast<std::size_t>(rows.to_global(i) + cols.to_global(j) * rows.extent) *
                element_size_);
    }
  }
}

void check_frame(const std::vector<std::byte>& now, const void* before, Index ld,
                 std::size_t element_size, Index top, Index left, Index rows, Index cols) {
  Index changed = 0;
  for (std::size_t offset = 0; offset < now.size(); offset += element_size) {
    const Index i = static_cast<Index>(offset / element_size) % ld - top;
    const Index j = static_cast<Index>(offset / element_size) / ld - left;
    if (i >= 0 && i < rows && j >= 0 && j < cols) continue;
    if (std::memcmp(&now[offset], static_cast<const std::byte*>(before) + offset, element_size) !=
        0)
      ++changed;
  }
  BOOST_TEST(changed == 0, "entries of the padding changed: " << changed);
}

}  // namespace tesela::test
