#pragma once

// The loops around the tiles of a product. A block of A stays in the second-level cache and a panel
// of B in the first, while tiles go down the columns of C.

#include "blas/cpu/simd/columns.hpp"
#include "blas/cpu/simd/pack.hpp"

namespace tesela::blas::simd::TESELA_LEVEL {

template <class T>
constexpr Index block_depth = (vector_bytes == 64 ? 3072 : 2048) / bytes<Real<T>>;
constexpr Index block_bytes = (vector_bytes == 64 ? 384 : 128) * Index{1024};
constexpr Index block_cols = 1024;

/// An operand this small is read in place however often it is needed.
template <class T>
inline bool is_small(const View<const T>& a) {
  return a.rows * a.cols * bytes<T> <= (vector_bytes == 64 ? 32 : 16) * Index{1024};
}

/// The size of the fewest equal blocks, of about `limit` at most, that cover `n`.
inline Index even_block(Index n, Index limit, Index multiple) {
  return n <= limit ? n : round_up(divide_up(n, divide_up(n, limit)), multiple);
}

/// A block of C and how it is updated.
template <class T>
struct Update {
  Shape shape;
  T alpha;
  T beta;
  View<T> c;
  Index diagonal;  ///< the row in which the diagonal meets column 0

  /// The update of a block by the terms of the product from `first_term` on.
  [[nodiscard]] Update part(Index i, Index j, Index rows, Index cols, Index first_term) const {
    return {shape, alpha, first_term == 0 ? beta : 1, c.block(i, j, rows, cols), diagonal + j - i};
  }
  [[nodiscard]] Index first_row(Index j) const {
    return shape == Shape::lower ? std::max<Index>(diagonal + j, 0) : 0;
  }
  [[nodiscard]] Index end_row(Index j) const {
    return shape == Shape::upper ? std::min(diagonal + j + 1, c.rows) : c.rows;
  }

  [[gnu::always_inline]] void tile(const Factors<T>& factors, Index i, Index j, Index rows,
                                   Index cols) const {
    if (first_row(j + cols - 1) <= i && i + rows <= end_row(j) && (beta == T(1) || beta == T(0))) {
      sized<MultiplyTile, T>(rows, cols)(factors, alpha, beta == T(1), c.data + i + j * c.ld, c.ld,
                                         rows);
    } else {
      buffered_tile(factors, i, j, rows, cols);
    }
  }

  /// For a tile that crosses the diagonal or has a general beta.
  [[gnu::noinline]] void buffered_tile(const Factors<T>& factors, Index i, Index j, Index rows,
                                       Index cols) const {
    std::array<Vector<T>, tile_vectors * tile_cols<T>> registers;
    T* buffer = reinterpret_cast<T*>(registers.data());
    sized<MultiplyTile, T>(rows, cols)(factors, 1, false, buffer, tile_rows<T>, rows);
    for (Index col = j; col < j + cols; ++col, buffer += tile_rows<T>) {
      const Index first = std::max(i, first_row(col));
      const Index length = std::min(i + rows, end_row(col)) - first;
      if (length > 0) add(length, alpha, buffer + (first - i), beta, c.data + first + col * c.ld);
    }
  }
};

/// Prefetches a block a few columns at a time, so that it arrives while tiles are computed.
template <class T>
class Prefetcher {
public:
  Prefetcher(const ConstView<T>& block, Index steps)
      : block_(block.stored()), step_(block.empty() ? 0 : divide_up(block_.cols, steps)) {}

  void step() {
    if (done_ == block_.cols) return;
    const Index cols = std::min(step_, block_.cols - done_);
    prefetch<T>(block_.block(0, done_, block_.rows, cols));
    done_ += cols;
  }

private:
  ConstView<T> block_;
  Index step_;
  Index done_ = 0;
};

/// What each tile of a column of `rows` prefetches of a panel of B, if that lies in one piece or as
/// whole columns.
template <class T, class Right>
Ahead<T> share_of_panel(const Right& b, Index depth, Index rows) {
  const bool is_packed = b.row_stride == 1 && b.col_stride == tile_cols<T>;
  if (depth < least_deep || rows < 3 * tile_rows<T> || (!is_packed && b.col_stride != 1)) return {};
  return {nullptr, is_packed ? depth : b.row_stride,
          round_up(divide_up(depth, divide_up(rows, tile_rows<T>)), cache_line / bytes<T>)};
}

/// Updates every tile of a block but those in the first `done` rows of its first panel. `next` is
/// the block of A that will be packed after this one.
template <class T, class Right>
void multiply_block(const Update<T>& update, const LeftPanels<T>& a, const Right& b, Index done = 0,
                    const ConstView<T>& next = {}) {
  const View<T>& c = update.c;
  Prefetcher<T> prefetcher(next, divide_up(c.rows, tile_rows<T>) * divide_up(c.cols, tile_cols<T>));
  Factors<T> factors = first_factors(a, b);
  const Ahead<T> next_b = share_of_panel<T>(b, a.cols, c.rows);
  for (Index j = 0; j < c.cols; j += tile_cols<T>, done = 0) {
    const Index cols = std::min(tile_cols<T>, c.cols - j);
    const Index end = std::min(c.rows, round_up(update.end_row(j + cols - 1), width<T>));
    factors.b = b.address(j, 0);
    factors.next_b = j + 2 * tile_cols<T> <= c.cols ? next_b : Ahead<T>();
    if (factors.next_b.length > 0) factors.next_b.data = b.address(j + tile_cols<T>, 0);
    for (Index i = done + update.first_row(j) / width<T> * width<T>; i < end;) {
      const Index rows = rows_of_tile<T>(i, end);
      factors.a = a.address(i, 0);
      prefetcher.step();
      update.tile(factors, i, j, rows, cols);
      factors.next_b.data += factors.next_b.length;
      i += rows;
    }
  }
}

/// Packs a block of A and multiplies by it. Whole panels of a plain A are packed by the tiles that
/// first use them, which hides the copy behind their arithmetic.
template <class T>
void pack_and_multiply(const Update<T>& update, const ConstView<T>& a, const RightPanels<T>& b,
                       T* buffer, const ConstView<T>& next) {
  const auto packed = LeftPanels<T>::packed(buffer, a.cols);
  T* panel = buffer;
  Index done = 0;
  if (update.shape == Shape::full && !a.transposed && !a.conjugated &&
      update.c.cols >= tile_cols<T>) {
    Factors<T> factors = first_factors(LeftPanels<T>::in_place(a), b);
    for (; done + tile_rows<T> <= a.rows; done += tile_rows<T>, panel += packed.panel_stride) {
      factors.a = a.address(done, 0);
      factors.a_copy = panel;
      update.tile(factors, done, 0, tile_rows<T>, tile_cols<T>);
    }
  }
  if (done < a.rows) pack_left(a.block(done, 0, a.rows - done, a.cols), panel);
  multiply_block(update, packed, b, done, next);
}

/// For an A that is small or is used only once: nothing is packed.
template <class T>
[[gnu::flatten]] void multiply_in_place(const Update<T>& update, const ConstView<T>& a,
                                        const ConstView<T>& b) {
  // Processors prefetch only so many columns at once.
  const Index step = is_small(a) ? a.cols : 16;
  for (Index p = 0; p < a.cols; p += step) {
    const Index depth = std::min(step, a.cols - p);
    multiply_block(update.part(0, 0, a.rows, b.cols, p),
                   LeftPanels<T>::in_place(a.block(0, p, a.rows, depth)),
                   RightPanels<T>::in_place(b.block(p, 0, depth, b.cols).transpose()));
  }
}

template <class T>
void multiply_packed(Cpu& cpu, const Update<T>& update, const ConstView<T>& a,
                     const ConstView<T>& b) {
  const Index max_depth = even_block(a.cols, block_depth<T>, width<T>);
  const Index max_rows = even_block(a.rows, block_bytes / bytes<T> / max_depth, tile_rows<T>);
  const Index max_cols = even_block(b.cols, block_cols, tile_cols<T>);
  // In a rank-k update of a single block, the packed A is also B.
  const bool shared = update.shape != Shape::full && a.data == b.data &&
                      tile_rows<T> % tile_cols<T> == 0 && a.rows <= std::min(max_rows, max_cols);
  // The columns of a plain B are already contiguous.
  const bool pack_b = b.transposed && a.rows > tile_rows<T> && !shared;
  const Scratch<T> a_buffer(cpu, LeftPanels<T>::packed_size(max_rows, max_depth), 1);
  const Scratch<T> b_buffer(cpu, pack_b ? RightPanels<T>::packed_size(max_cols, max_depth) : 0, 1);

  for (Index j = 0; j < b.cols; j += max_cols) {
    const Index cols = std::min(max_cols, b.cols - j);
    const Index first = update.first_row(j);
    const Index end = update.end_row(j + cols - 1);
    const auto block_of_a = [&](Index i, Index p) {
      if (p >= a.cols) return ConstView<T>();
      return a.block(i, p, std::min(max_rows, end - i), std::min(max_depth, a.cols - p));
    };
    for (Index p = 0; p < a.cols; p += max_depth) {
      const ConstView<T> b_block = b.block(p, j, std::min(max_depth, a.cols - p), cols);
      const auto right = pack_b ? pack_right(Shape::full, b_block, b_buffer.data)
                                : RightPanels<T>::in_place(b_block.transpose());
      for (Index i = first; i < end; i += max_rows) {
        const ConstView<T> a_block = block_of_a(i, p);
        const auto next =
            i + max_rows < end ? block_of_a(i + max_rows, p) : block_of_a(first, p + max_depth);
        const Update<T> part = update.part(i, j, a_block.rows, cols, p);
        if (shared) {
          auto panels = pack_left(a_block, a_buffer.data);
          panels.conjugated = a.conjugated != b.conjugated;
          multiply_block(part, panels, panels, 0, next);
        } else {
          pack_and_multiply(part, a_block, right, a_buffer.data, next);
        }
      }
    }
  }
}

template <class T>
void multiply(Cpu& cpu, Shape shape, T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c) {
  const Update<T> update{shape, alpha, beta, c, 0};
  if (alpha == T(0) || a.cols == 0) {
    for (Index j = 0; j < c.cols; ++j) {
      scale(update.end_row(j) - update.first_row(j), beta, c.address(update.first_row(j), j));
    }
  } else if (!a.transposed && !a.conjugated && (c.cols <= tile_cols<T> || is_small(a))) {
    multiply_in_place(update, a, b);
  } else {
    multiply_packed(cpu, update, a, b);
  }
}

}  // namespace tesela::blas::simd::TESELA_LEVEL
