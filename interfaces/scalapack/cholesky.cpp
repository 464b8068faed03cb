#include <tesela/cholesky.hpp>

#include "interfaces/scalapack/export.hpp"

namespace tesela::scalapack {
namespace {

template <class T>
bool potrf(const Routine& routine, Letter uplo, Int n, TESELA_ARRAY(T, a), int* info) {
  const Array first(TESELA_PASS(a), 6);
  Arguments arguments(Arguments::Rules::scalapack, first);
  const auto triangle = static_cast<Uplo>(arguments.letter(uplo, "LU", 1));
  const Operand matrix = arguments.matrix(first, {n, 2}, {n, 2}, Access::update, part_of(triangle));
  arguments.require_whole_blocks(matrix);
  return run(routine, arguments, {real_flops<T>(volume(*n, *n, *n) / 3), *n}, info,
             [&](const Stage& stage) { return tesela::potrf(triangle, stage.matrix<T>(matrix)); });
}

/// potrs, or posv if A is to be factored first.
template <class T>
bool solve(const Routine& routine, Access access, Letter uplo, Int n, Int nrhs, const Array& a,
           const Array& b, int* info) {
  Arguments arguments(Arguments::Rules::scalapack, a);
  const auto triangle = static_cast<Uplo>(arguments.letter(uplo, "LU", 1));
  const Operand matrix = arguments.matrix(a, {n, 2}, {n, 2}, access, part_of(triangle));
  const Operand solution = arguments.matrix(b, {n, 2}, {nrhs, 3}, Access::update);
  arguments.require_aligned(matrix, solution);
  const bool factors = access == Access::update;
  const double flops = (factors ? volume(*n, *n, *n) / 3 : 0) + 2 * volume(*n, *n, *nrhs);
  return run(routine, arguments, {real_flops<T>(flops), factors ? *n : *nrhs}, info,
             [&](const Stage& stage) {
               const Matrix<T> factor = stage.matrix<T>(matrix);
               // Two calls, because B stays as it is when the factorization fails.
               const Index failed = factors ? tesela::potrf(triangle, factor) : 0;
               if (failed == 0) tesela::potrs(triangle, factor, stage.matrix<T>(solution));
               return failed;
             });
}

template <class T>
bool potrs(const Routine& routine, Letter uplo, Int n, Int nrhs, TESELA_ARRAY(const T, a),
           TESELA_ARRAY(T, b), int* info) {
  return solve<T>(routine, Access::read, uplo, n, nrhs, {TESELA_PASS(a), 7}, {TESELA_PASS(b), 11},
                  info);
}

template <class T>
bool posv(const Routine& routine, Letter uplo, Int n, Int nrhs, TESELA_ARRAY(T, a),
          TESELA_ARRAY(T, b), int* info) {
  return solve<T>(routine, Access::update, uplo, n, nrhs, {TESELA_PASS(a), 7}, {TESELA_PASS(b), 11},
                  info);
}

}  // namespace

#define EXPORT(letter, T)                                                                          \
  TESELA_EXPORT(letter, T, potrf, (Letter uplo, Int n, TESELA_ARRAY(T, a), int* info), uplo, n,    \
                TESELA_PASS(a), info)                                                              \
  TESELA_EXPORT(                                                                                   \
      letter, T, potrs,                                                                            \
      (Letter uplo, Int n, Int nrhs, TESELA_ARRAY(const T, a), TESELA_ARRAY(T, b), int* info),     \
      uplo, n, nrhs, TESELA_PASS(a), TESELA_PASS(b), info)                                         \
  TESELA_EXPORT(letter, T, posv,                                                                   \
                (Letter uplo, Int n, Int nrhs, TESELA_ARRAY(T, a), TESELA_ARRAY(T, b), int* info), \
                uplo, n, nrhs, TESELA_PASS(a), TESELA_PASS(b), info)
TESELA_FOR_EACH_LETTER(EXPORT)

}  // namespace tesela::scalapack
