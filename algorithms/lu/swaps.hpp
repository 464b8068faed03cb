#pragma once

// Row swaps. `pivots` is a row; its entry i names, from `offset + 1`, the row to swap with row i.

#include <map>
#include <utility>
#include <vector>

#include "algorithms/blas3/product.hpp"

namespace tesela::algorithms {

/// Its cost is the entries that it moves.
template <class T>
struct Laswp {
  static constexpr auto name = "laswp";
  static constexpr Role role = Role::move;
  static double flops(Direction /*direction*/, In<Index> pivots, Index /*offset*/, InOut<T> a) {
    return 2 * volume(pivots.cols, a.cols);
  }
  static void run(auto& device, Direction direction, In<Index> pivots, Index offset, View<T> a) {
    a.conjugated = false;
    blas::laswp<T>(device, direction, pivots.transpose(), offset, a);
  }
};

struct TraceSwaps {
  static constexpr auto name = "trace swaps";
  static constexpr Role role = Role::panel;
  static double flops(Direction /*direction*/, In<Index> /*pivots*/, Index /*offset*/,
                      Index /*first*/, Out<Index> /*moves*/) {
    return 0;
  }
  static void run(auto& device, Direction direction, In<Index> pivots, Index offset, Index first,
                  View<Index> moves) {
    blas::for_each<blas::TraceSwap>(device, moves.rows, 2, direction, pivots.transpose(), offset,
                                    first, moves);
  }
};

template <class T>
struct ExchangeRows {
  static constexpr auto name = "move rows";
  static constexpr Role role = Role::move;
  static double flops(In<Index> /*moves*/, Index /*first*/, InOut<T> /*top*/, InOut<T> /*a*/) {
    return 0;
  }
  static void run(auto& device, In<Index> moves, Index first, View<T> top, View<T> a) {
    blas::for_each<blas::ExchangeRow<T>>(device, top.rows, blas::column_groups(top.cols), moves,
                                         first, top, a);
  }
};

template <class T>
struct ReorderRows {
  static constexpr auto name = "move rows";
  static constexpr Role role = Role::move;
  static double flops(In<Index> /*moves*/, In<T> /*copy*/, Out<T> /*top*/) { return 0; }
  static void run(auto& device, In<Index> moves, In<T> copy, View<T> top) {
    blas::for_each<blas::ReorderEntry<T>>(device, top.rows, top.cols, moves, copy, top);
  }
};

/// Makes the swaps of the rows `top` in a block column whose tiles lie apart. Their partners are
/// not known yet, so a copy of the top visits every tile, rank by rank, and then goes home.
template <class T>
void move_rows(Call& call, const Tiled<Index>& moves, Range top, const Tiled<T>& column) {
  const auto rank_of = [&](Range rows) { return column.with_rows(rows).window.owner().rank; };
  // From the top's own rank on, so that the ranks take turns at being first.
  std::map<std::pair<bool, int>, std::vector<Range>> by_rank;
  for (const Range i : call.plan().cut(column.row_edge())) {
    if (i != top) by_rank[{rank_of(i) < rank_of(top), rank_of(i)}].push_back(i);
  }
  Tiled<T> copy = column.with_rows(top);
  for (const auto& [rank, own] : by_rank) {
    const Tiled<T> earlier = std::exchange(
        copy, call.workspace<T>(top.size(), column.cols(), column.with_rows(own.front())));
    call.submit<runtime::Copy<T>>(earlier, copy);
    for (const Range i : own)
      call.submit<ExchangeRows<T>>(moves, i.begin, copy, column.with_rows(i));
  }
  call.submit<ReorderRows<T>>(moves, copy, column.with_rows(top));
}

template <class T>
void laswp(Call& call, Direction direction, const Tiled<Index>& pivots, Index offset,
           const Tiled<T>& a) {
  if (a.empty()) return;
  const runtime::Plan& plan = call.plan();
  // If most rows may move, bringing a block column together costs the least. A GPU may lack room.
  const bool gathers = plan.gpus.empty() && 2 * pivots.cols() >= a.rows();
  if (plan.spans(a.row_edge()) || gathers) {
    for (const Range j : plan.cut(a.col_edge(), {},
                                  plan.strip(a.cols(), 2 * runtime::entry_depth * pivots.cols()))) {
      call.submit<Laswp<T>>(direction, pivots, offset, a.with_cols(j));
    }
    return;
  }
  const std::vector<Range> batches = plan.cut(pivots.col_edge());
  for (const Range k : direction == Direction::forward ? batches : reversed(batches)) {
    const Tiled<Index> moves = call.workspace<Index>(k.size(), 2, a.with_rows(k));
    call.submit<TraceSwaps>(direction, pivots.with_cols(k), offset, k.begin, moves);
    const Call::Sharing sharing(call, {moves.window});
    for (const Range j : plan.cut(a.col_edge())) move_rows(call, moves, k, a.with_cols(j));
  }
}

}  // namespace tesela::algorithms
