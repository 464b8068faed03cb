#pragma once

// Pivots, and row swaps turned into moves that can be made at once.

#include "blas/view.hpp"

namespace tesela::blas {

/// Adds `offset` to pivots that count from 1 in `rows` rows. NaN can make cuSOLVER's stray.
struct ShiftPivot {
  TESELA_HOST_DEVICE void operator()(Index i, Index /*j*/, Index rows, Index offset,
                                     View<Index> pivots) const {
    const Index pivot = pivots.get(i, 0);
    pivots.set(i, 0, offset + (pivot > i && pivot <= rows ? pivot : i + 1));
  }
};

/// Turns k swaps, of the rows from `first` on (the top), into two steps whose rows are independent.
/// A row outside the top ends with the entries of one inside, so the first step exchanges such
/// pairs: column 0 of `moves` names each top row's partner, or is -1. The second reorders the top:
/// column 1 names the place in it that each row takes its entries from. With more pivots than
/// `moves` has rows, batch j / 2 of them fills column j.
struct TraceSwap {
  TESELA_HOST_DEVICE void operator()(Index i, Index j, Direction direction,
                                     View<const Index> all_pivots, Index offset, Index first,
                                     View<Index> moves) const {
    const Index done = j / 2 * moves.rows;
    const Index count = all_pivots.rows - done < moves.rows ? all_pivots.rows - done : moves.rows;
    if (i >= count) return;
    const Index top = first + done;
    const auto follow = [&](Index row, bool in_order) {
      for (Index step = 0; step < count; ++step) {
        const Index swap = in_order == (direction == Direction::forward) ? step : count - 1 - step;
        const Index other = all_pivots.get(done + swap, 0) - 1 - offset;
        row = row == top + swap ? other : row == other ? top + swap : row;
      }
      return row;
    };
    const Index row = follow(top + i, j % 2 == 0);
    const bool outside = row < top || row >= top + count;
    if (j % 2 == 0) {
      moves.set(i, j, outside ? row : -1);
    } else {
      moves.set(i, j, (outside ? follow(row, false) : row) - top);
    }
  }
};

/// A row move takes this many columns at once, so that finding the row is cheap beside it.
constexpr Index columns_per_move = 8;

constexpr Index column_groups(Index cols) {
  return (cols + columns_per_move - 1) / columns_per_move;
}

/// Exchanges the rows of a copy of the top with their partners in A, whose first row is `first`.
template <class T>
struct ExchangeRow {
  TESELA_HOST_DEVICE void operator()(Index i, Index group, View<const Index> moves, Index first,
                                     View<T> top, View<T> a) const {
    const Index row = moves.get(i, 0) - first;
    if (row < 0 || row >= a.rows) return;
    for (Index j = group * columns_per_move; j < a.cols && j < (group + 1) * columns_per_move;
         ++j) {
      const Number<T> entry = a.get(row, j);
      a.set(row, j, top.get(i, j));
      top.set(i, j, entry);
    }
  }
};

/// Fills the top from its copy, in the final order.
template <class T>
struct ReorderEntry {
  TESELA_HOST_DEVICE void operator()(Index i, Index j, View<const Index> moves, View<const T> copy,
                                     View<T> top) const {
    top.set(i, j, copy.get(moves.get(i, 1), j));
  }
};

}  // namespace tesela::blas
