#include <algorithm>

#include <tesela/qr.hpp>

#include "interfaces/scalapack/export.hpp"
#include "interfaces/workspace_size.hpp"

namespace tesela::scalapack {
namespace {

/// Tesela needs no workspace, but asks for ScaLAPACK's: programs size the next routine's by it.
double workspace_for(const Share& a) {
  const auto from_corner_of_block = [](const Stretch& stretch) {
    const Index before = stretch.offset_in_block();
    return stretch.part(-before, before + stretch.size()).local_size();
  };
  const Index block = a.cols.axis.block;
  return volume(block, from_corner_of_block(a.rows) + from_corner_of_block(a.cols) + block);
}

/// TAU is dealt like the columns of A, and every grid row has it.
template <class T>
void deal_scalars(const Matrix<T>& scalars, const Operand& a, T* tau) {
  const Stretch& cols = a.share.cols;
  for (Index j = 0; j < scalars.rows(); ++j) {
    if (cols.holds(j)) tau[a.first_local_col + cols.local(j)] = scalars(j, 0);
  }
}

template <class T>
bool geqrf(const Routine& routine, Int m, Int n, TESELA_ARRAY(T, a), T* tau, T* work, Int lwork,
           int* info) {
  const Array first(TESELA_PASS(a), 6);
  Arguments arguments(Arguments::Rules::scalapack, first);
  const Operand matrix = arguments.matrix(first, {m, 1}, {n, 2}, Access::update);
  const double workspace = workspace_for(matrix.share);
  if (arguments.info() == 0) *work = workspace_size<T>(workspace);
  const bool is_query = *lwork == -1;
  arguments.require(is_query || *lwork >= workspace, {9});
  arguments.require_same_on_all_ranks(is_query ? 1 : 0, {9});

  const Index steps = std::min(*m, *n);
  const double flops =
      2 * volume(std::max(*m, *n), steps, steps) - 2 * volume(steps, steps, steps) / 3;
  const Body factor = [&](const Stage& stage) {
    const Matrix<T> scalars(steps, 1);
    tesela::geqrf(stage.matrix<T>(matrix), scalars);
    deal_scalars(scalars, matrix, tau);
    return 0;
  };
  const Work described{real_flops<T>(flops), steps, Work::Panels::qr};
  if (!is_query) return run(routine, arguments, described, info, factor);
  if (run(routine, arguments, described, info, nullptr)) return true;
  // ScaLAPACK rounds its answer to the nearest float, which may be too little.
  routine.hand_on(m, n, TESELA_PASS(a), tau, work, lwork, info);
  if (*info == 0) *work = std::max(std::real(*work), workspace_size<T>(workspace));
  return true;
}

}  // namespace

#define EXPORT(letter, T)                                                                          \
  TESELA_EXPORT(letter, T, geqrf,                                                                  \
                (Int m, Int n, TESELA_ARRAY(T, a), T * tau, T * work, Int lwork, int* info), m, n, \
                TESELA_PASS(a), tau, work, lwork, info)
TESELA_FOR_EACH_LETTER(EXPORT)

}  // namespace tesela::scalapack
