// IPIV is dealt like the rows of A, and every grid column has it. Its entries count the rows of
// the whole array, where Tesela's count those of the sub-matrix.

#include <algorithm>
#include <limits>

#include <tesela/lu.hpp>

#include "interfaces/scalapack/export.hpp"

namespace tesela::scalapack {
namespace {

template <class T>
Work factoring(Index rows, Index cols, Index nrhs) {
  const Index steps = std::min(rows, cols);
  const double flops = volume(std::max(rows, cols), steps, steps) -
                       volume(steps, steps, steps) / 3 + 2 * volume(rows, rows, nrhs);
  return {real_flops<T>(flops), steps, Work::Panels::lu};
}

void deal_pivots(const Matrix<Index>& pivots, const Operand& a, int* ipiv) {
  const Stretch& rows = a.share.rows;
  for (Index i = 0; i < pivots.rows(); ++i) {
    if (rows.holds(i))
      ipiv[a.first_local_row + rows.local(i)] = static_cast<int>(a.array.row + pivots(i, 0));
  }
}

std::vector<Index> gather_pivots(const Operand& a, Int ipiv, Context& context) {
  const Stretch& rows = a.share.rows;
  std::vector<Index> pivots(static_cast<std::size_t>(rows.size()),
                            std::numeric_limits<Index>::max());
  for (Index i = 0; i < rows.size(); ++i) {
    if (rows.holds(i)) pivots[i] = ipiv[a.first_local_row + rows.local(i)] - a.array.row;
  }
  return context.minimum(std::move(pivots));
}

template <class T>
bool getrf(const Routine& routine, Int m, Int n, TESELA_ARRAY(T, a), int* ipiv, int* info) {
  const Array first(TESELA_PASS(a), 6);
  Arguments arguments(Arguments::Rules::scalapack, first);
  const Operand matrix = arguments.matrix(first, {m, 1}, {n, 2}, Access::update);
  arguments.require_whole_blocks(matrix);
  return run(routine, arguments, factoring<T>(*m, *n, 0), info, [&](const Stage& stage) {
    const Matrix<Index> pivots(std::min(*m, *n), 1);
    const Index singular = tesela::getrf(stage.matrix<T>(matrix), pivots);
    deal_pivots(pivots, matrix, ipiv);
    return singular;
  });
}

template <class T>
bool getrs(const Routine& routine, Letter trans, Int n, Int nrhs, TESELA_ARRAY(const T, a),
           Int ipiv, TESELA_ARRAY(T, b), int* info) {
  const Array first(TESELA_PASS(a), 7);
  Arguments arguments(Arguments::Rules::scalapack, first);
  const auto op = static_cast<Op>(arguments.letter(trans, "NTC", 1));
  const Operand matrix = arguments.matrix(first, {n, 2}, {n, 2}, Access::read);
  const Operand solution =
      arguments.matrix({TESELA_PASS(b), 12}, {n, 2}, {nrhs, 3}, Access::update);
  arguments.require_aligned(matrix, solution);
  const Work work{real_flops<T>(2 * volume(*n, *n, *nrhs)), *nrhs};
  return run(routine, arguments, work, info, [&](const Stage& stage) -> Index {
    if (work.flops == 0) return 0;
    const std::vector<Index> pivots = gather_pivots(matrix, ipiv, stage.context());
    if (std::ranges::min(pivots) < 1 || std::ranges::max(pivots) > *n) return -8;
    const auto factors = stage.matrix<const T>(matrix);
    tesela::getrs(op, factors, Input<Index>::on_host(pivots.data(), *n, 1, *n),
                  stage.matrix<T>(solution));
    return 0;
  });
}

template <class T>
bool gesv(const Routine& routine, Int n, Int nrhs, TESELA_ARRAY(T, a), int* ipiv,
          TESELA_ARRAY(T, b), int* info) {
  const Array first(TESELA_PASS(a), 6);
  Arguments arguments(Arguments::Rules::scalapack, first);
  const Operand matrix = arguments.matrix(first, {n, 1}, {n, 1}, Access::update);
  const Operand solution =
      arguments.matrix({TESELA_PASS(b), 11}, {n, 1}, {nrhs, 2}, Access::update);
  arguments.require_aligned(matrix, solution);
  return run(routine, arguments, factoring<T>(*n, *n, *nrhs), info, [&](const Stage& stage) {
    const Matrix<T> factors = stage.matrix<T>(matrix);
    const Matrix<Index> pivots(*n, 1);
    // Two calls, because B stays as it is when A is singular.
    const Index singular = tesela::getrf(factors, pivots);
    if (singular == 0) tesela::getrs(Op::none, factors, pivots, stage.matrix<T>(solution));
    deal_pivots(pivots, matrix, ipiv);
    return singular;
  });
}

}  // namespace

#define EXPORT(letter, T)                                                                         \
  TESELA_EXPORT(letter, T, getrf, (Int m, Int n, TESELA_ARRAY(T, a), int* ipiv, int* info), m, n, \
                TESELA_PASS(a), ipiv, info)                                                       \
  TESELA_EXPORT(letter, T, getrs,                                                                 \
                (Letter trans, Int n, Int nrhs, TESELA_ARRAY(const T, a), Int ipiv,               \
                 TESELA_ARRAY(T, b), int* info),                                                  \
                trans, n, nrhs, TESELA_PASS(a), ipiv, TESELA_PASS(b), info)                       \
  TESELA_EXPORT(letter, T, gesv,                                                                  \
                (Int n, Int nrhs, TESELA_ARRAY(T, a), int* ipiv, TESELA_ARRAY(T, b), int* info),  \
                n, nrhs, TESELA_PASS(a), ipiv, TESELA_PASS(b), info)
TESELA_FOR_EACH_LETTER(EXPORT)

}  // namespace tesela::scalapack
