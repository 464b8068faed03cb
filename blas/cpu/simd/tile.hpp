#pragma once

// The innermost loop: a tile of a product, held in registers.

#include "blas/cpu/simd/vector.hpp"

namespace tesela::blas::simd::TESELA_LEVEL {

// The sums take 24 of AVX-512's 32 registers, or 12 of 16. A complex column needs two sets.
constexpr int tile_vectors = 3;
template <class T>
constexpr Index tile_rows = Index{tile_vectors} * width<T>;
template <class T>
constexpr Index tile_cols = (vector_bytes == 64 ? 8 : 4) / parts<T>;

/// A product of this depth has time to prefetch as it goes.
constexpr Index least_deep = 72;

/// Columns that will soon be needed, one for each of a tile's.
template <class T>
struct Ahead {
  const T* data = nullptr;
  Index ld = 0;
  Index length = 0;

  [[gnu::always_inline]] void prefetch(Index j) const {
    for (Index i = 0; i < length; i += cache_line / bytes<T>)
      __builtin_prefetch(data + j * ld + i, 0, 2);
  }
};

/// The operands of a tile's product A B, packed or where the caller has them. Columns of A are
/// contiguous.
template <class T>
struct Factors {
  Index depth;
  const T* a;
  Index a_ld;
  const T* b;
  Index b_row_stride;
  Index b_col_stride;
  bool b_conjugated;
  T* a_copy = nullptr;   ///< where a tile of full size packs A as it reads it, if anywhere
  Ahead<T> next_b = {};  ///< this tile's share of the panel that comes next
};

/// The entries in vector i of a tile's column. Only a tile of less than full height may be ragged,
/// so that the usual one has no masks.
template <class T, int Vectors>
[[gnu::always_inline]] inline Index entries_in(int i, Index rows) {
  return Vectors < tile_vectors && i == Vectors - 1 ? rows - i * width<T> : width<T>;
}

/// The height of the tile that starts in row i, of the rows before `end`.
template <class T>
[[gnu::always_inline]] inline Index rows_of_tile(Index i, Index end) {
  const Index rows = std::min(tile_rows<T> - i % tile_rows<T>, end - i);
  return rows % width<T> != 0 && round_up(rows, width<T>) == tile_rows<T> ? width<T> : rows;
}

template <class T, int Vectors, int Cols>
using Tile = std::array<std::array<Vector<T>, Vectors>, Cols>;

/// Adds the next `count` terms of a product to `sums`, and moves `factors` past them. The real and
/// imaginary parts of B count as separate real columns, so that one loop with no shuffles serves
/// every type.
template <bool Packs, class T, std::size_t Vectors, std::size_t Cols>
[[gnu::always_inline]] inline void add_terms(std::array<std::array<Vector<T>, Vectors>, Cols>& sums,
                                             Factors<T>& factors, Index rows, Index count) {
  for (; count > 0; --count, factors.a += factors.a_ld, factors.b += factors.b_row_stride) {
    std::array<Vector<T>, Vectors> column;
    TESELA_UNROLL for (int i = 0; i < int{Vectors}; ++i) {
      column[i] = load(factors.a + i * width<T>, entries_in<T, Vectors>(i, rows));
      if constexpr (Packs) store(factors.a_copy + i * width<T>, column[i]);
    }
    if constexpr (Packs) factors.a_copy += tile_rows<T>;
    TESELA_UNROLL for (int j = 0; j < int{Cols}; ++j) {
      const T* entry = factors.b + j / parts<T> * factors.b_col_stride;
      const Real<T> part = reinterpret_cast<const Real<T>*>(entry)[j % parts<T>];
      TESELA_UNROLL for (int i = 0; i < int{Vectors}; ++i) sums[j][i] += column[i] * part;
    }
  }
}

/// A B, while `result` and the next panel of B arrive in cache.
template <class T, int Vectors, int Cols>
[[gnu::always_inline]] inline Tile<T, Vectors, Cols> tile_product(Factors<T> factors,
                                                                  const Ahead<T> result,
                                                                  Index rows = Vectors * width<T>) {
  Tile<T, Vectors, Cols * parts<T>> sums;
  TESELA_UNROLL for (auto& column : sums) {
    TESELA_UNROLL for (auto& sum : column) sum = Vector<T>{};
  }
  constexpr bool is_full = Vectors == tile_vectors && Cols == tile_cols<T>;
  const bool packs = is_full && factors.a_copy != nullptr;
  if (is_full && !packs && factors.depth >= least_deep) {
    // A burst of misses would hold up the loads of A.
    const Index gap = std::min<Index>(factors.depth / (Cols + 2), 20);
    _Pragma("GCC unroll 1") for (int j = 0; j < Cols; ++j, factors.depth -= gap) {
      result.prefetch(j);
      factors.next_b.prefetch(j);
      add_terms<false>(sums, factors, rows, gap);
    }
  } else {
    TESELA_UNROLL for (int j = 0; j < Cols; ++j) result.prefetch(j);
  }
  if (packs) {
    add_terms<true>(sums, factors, rows, factors.depth);
  } else {
    add_terms<false>(sums, factors, rows, factors.depth);
  }
  Tile<T, Vectors, Cols> tile;
  const Real<T> sign = factors.b_conjugated ? -1 : 1;
  TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
    TESELA_UNROLL for (int i = 0; i < Vectors; ++i) {
      if constexpr (is_complex<T>) {
        tile[j][i] = add_imaginary<T>(sums[2 * j][i], sign, sums[2 * j + 1][i]);
      } else {
        tile[j][i] = sums[j][i];
      }
    }
  }
  return tile;
}

/// C = alpha A B, or C += alpha A B
template <class T, int Vectors, int Cols>
struct MultiplyTile {
  static void run(const Factors<T>& factors, T alpha, bool accumulate, T* c, Index ld, Index rows) {
    auto tile = tile_product<T, Vectors, Cols>(factors, {c, ld, Vectors * width<T> + 1}, rows);
    TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
      TESELA_UNROLL for (int i = 0; i < Vectors; ++i) {
        const Index count = entries_in<T, Vectors>(i, rows);
        const Vector<T> old = accumulate ? load(c + j * ld + i * width<T>, count) : Vector<T>{};
        tile[j][i] = add_product(old, alpha, tile[j][i]);
      }
    }
    // Stores come last, since a masked one would stall the load of a column just behind it.
    TESELA_UNROLL for (int j = 0; j < Cols; ++j, c += ld) {
      TESELA_UNROLL for (int i = 0; i < Vectors; ++i)
          store(c + i * width<T>, tile[j][i], entries_in<T, Vectors>(i, rows));
    }
  }
};

/// An upper triangle by rows, with the reciprocals of its diagonal in place of the diagonal.
template <class T>
using Triangle = std::array<std::array<T, tile_cols<T>>, tile_cols<T>>;

/// C = X = (alpha C - A B) U^-1. Later tiles read X as a part of their A.
template <class T, int Vectors, int Cols>
struct SolveTile {
  static void run(const Factors<T>& factors, T alpha, const Triangle<T>& u, T* c, Index c_ld, T* x,
                  Index x_ld) {
    auto tile = tile_product<T, Vectors, Cols>(factors, {});
    TESELA_UNROLL for (int j = 0; j < Cols; ++j) {
      TESELA_UNROLL for (int i = 0; i < Vectors; ++i) {
        tile[j][i] = add_product(-tile[j][i], alpha, load(c + j * c_ld + i * width<T>));
      }
    }
    TESELA_UNROLL for (int j = 0; j < Cols; ++j, c += c_ld, x += x_ld) {
      TESELA_UNROLL for (auto& v : tile[j]) v = product(u[j][j], v);
      TESELA_UNROLL for (int later = j + 1; later < Cols; ++later) {
        TESELA_UNROLL for (int i = 0; i < Vectors; ++i) {
          tile[later][i] = add_product(tile[later][i], u[j][later], -tile[j][i]);
        }
      }
      TESELA_UNROLL for (int i = 0; i < Vectors; ++i) {
        store(c + i * width<T>, tile[j][i]);
        store(x + i * width<T>, tile[j][i]);
      }
    }
  }
};

template <template <class, int, int> class Kernel, class T, int... Size>
constexpr auto every_size(std::integer_sequence<int, Size...> /*sizes*/) {
  return std::array{&Kernel<T, Size % tile_vectors + 1, Size / tile_vectors + 1>::run...};
}

/// The instance of a tile kernel that covers rows x cols, with the rows rounded up to vectors.
template <template <class, int, int> class Kernel, class T>
inline auto sized(Index rows, Index cols) {
  static constexpr auto table =
      every_size<Kernel, T>(std::make_integer_sequence<int, tile_vectors * tile_cols<T>>());
  return table[(cols - 1) * tile_vectors + (rows - 1) / width<T>];
}

}  // namespace tesela::blas::simd::TESELA_LEVEL
