#include <tesela/lu.hpp>

#include <algorithm>

#include "algorithms/lu/lu.hpp"
#include "runtime/recorder.hpp"

namespace tesela::async {

using namespace algorithms;

namespace {

double getrf_flops(Index rows, Index cols) {
  const Index steps = std::min(rows, cols);
  return volume(std::max(rows, cols), steps, steps) - volume(steps, steps, steps) / 3;
}

/// A stray pivot would reach outside the matrix. One that is in flight is getrf's own, and a GPU's
/// kernels pass over one.
Input<Index> checked(const char* routine, const Input<Index>& pivots, Index count, Index rows) {
  Input<Index> row = as_row(routine, pivots, count);
  const Layout& layout = pivots.layout();
  if (layout.device != Layout::host || layout.data == nullptr || runtime::Job::in_flight(layout) ||
      runtime::Recording::current() != nullptr) {
    return row;
  }
  for (Index i = 0; i < count; ++i) {
    if (pivots(i, 0) < 1 || pivots(i, 0) > rows) {
      throw Error(std::string(routine) + ": pivot " + std::to_string(i + 1) + " is " +
                  std::to_string(pivots(i, 0)) + ", but there are " + std::to_string(rows) +
                  " rows");
    }
  }
  return row;
}

}  // namespace

template <class T>
Future getrf(const Writable<T>& a, const Matrix<Index>& pivots) {
  return run<T>(
      spreading_if_tall({"getrf", getrf_flops(a.rows(), a.cols()), a.cols()}, a.rows()),
      [](Call& call, const auto& matrix, const auto& swaps) {
        algorithms::getrf(call, matrix, swaps, call.panels(matrix));
      },
      a, as_row("getrf", pivots, std::min(a.rows(), a.cols())));
}

template <class T>
Future getrs(Op op, const Input<T>& factors, const Input<Index>& pivots, const Writable<T>& b) {
  require_system("getrs", factors, b);
  const Index n = b.rows();
  return run<T>(
      spreading(vendor_routine({"getrs", 2 * volume(n, n, b.cols()), n})),
      [&](Call& call, const auto& lu, const auto& swaps, const auto& solution) {
        algorithms::getrs(call, op, lu, swaps, solution);
      },
      factors, checked("getrs", pivots, n, n), b);
}

template <class T>
Future gesv(const Writable<T>& a, const Matrix<Index>& pivots, const Writable<T>& b) {
  require_system("gesv", a, b);
  const Index n = b.rows();
  return run<T>(
      {"gesv", getrf_flops(n, n) + 2 * volume(n, n, b.cols()), n},
      [](Call& call, const auto& lu, const auto& swaps, const auto& solution) {
        algorithms::getrf(call, lu, swaps, call.panels(lu));
        algorithms::getrs(call, Op::none, lu, swaps, solution);
      },
      a, as_row("gesv", pivots, n), b);
}

template <class T>
Future getri(const Writable<T>& factors, const Input<Index>& pivots) {
  require_square("getri", factors);
  const Index n = factors.rows();
  return run<T>({"getri", 4 * volume(n, n, n) / 3, n}, algorithms::getri<T>, factors,
                checked("getri", pivots, n, n));
}

template <class T>
Future laswp(Direction direction, const Input<Index>& pivots, const Writable<T>& a) {
  require_shapes(pivots.rows() <= a.rows(), "laswp", "A must have a row for each pivot", pivots, a);
  return run<T>(
      {"laswp", 0, a.cols()},
      [&](Call& call, const auto& matrix, const auto& swaps) {
        algorithms::laswp(call, direction, swaps, 0, matrix);
      },
      a, checked("laswp", pivots, pivots.rows(), a.rows()));
}

#define INSTANTIATE(T)                  \
  template decltype(getrf<T>) getrf<T>; \
  template decltype(getrs<T>) getrs<T>; \
  template decltype(gesv<T>) gesv<T>;   \
  template decltype(getri<T>) getri<T>; \
  template decltype(laswp<T>) laswp<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::async
