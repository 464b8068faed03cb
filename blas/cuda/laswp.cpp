#include <algorithm>

#include "blas/cuda/cuda.hpp"

namespace tesela::blas {
namespace {

// These bound the scratch memory, and the time that a thread takes to trace its row.
constexpr Index swaps_at_once = 1024;
constexpr Index columns_at_once = 2048;

}  // namespace

template <class T>
void laswp(Cuda& cuda, Direction direction, ConstView<Index> pivots, Index offset, View<T> a) {
  const Index batch = std::min(swaps_at_once, pivots.rows);
  const Index batches = (pivots.rows + batch - 1) / batch;
  const Scratch<Index> all_moves(cuda, batch, 2 * batches);
  for_each<TraceSwap>(cuda, batch, all_moves.cols, direction, pivots, offset, 0, all_moves);
  for (Index done = 0; done < batches; ++done) {
    const Index next = direction == Direction::forward ? done : batches - 1 - done;
    const Index count = std::min(batch, pivots.rows - next * batch);
    const View<Index> moves = all_moves.block(0, 2 * next, count, 2);
    for (Index col = 0; col < a.cols; col += columns_at_once) {
      const Index cols = std::min(columns_at_once, a.cols - col);
      const View<T> top = a.block(next * batch, col, count, cols);
      const Scratch<T> buffer(cuda, count, cols);
      copy<T>(cuda, top, buffer);
      for_each<ExchangeRow<T>>(cuda, count, column_groups(cols), moves, 0, buffer,
                               a.block(0, col, a.rows, cols));
      for_each<ReorderEntry<T>>(cuda, count, cols, moves, buffer, top);
    }
  }
}

#define INSTANTIATE(T) template void laswp<T>(Cuda&, Direction, ConstView<Index>, Index, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
