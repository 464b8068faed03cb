#include <algorithm>

#include <tesela/blas3.hpp>

#include "interfaces/scalapack/export.hpp"

namespace tesela::scalapack {
namespace {

template <class T>
Matrix<T> applied(char op, const Matrix<T>& a) {
  return op == 'N' ? a : op == 'T' ? a.transpose() : a.adjoint();
}

/// Adds the operand A of which op(A) has so many rows and columns.
Operand factor(Arguments& arguments, char op, const Array& array, Extent rows, Extent cols) {
  return arguments.matrix(array, op == 'N' ? rows : cols, op == 'N' ? cols : rows, Access::read);
}

template <class T>
bool gemm(const Routine& routine, Letter transa, Letter transb, Int m, Int n, Int k, const T* alpha,
          TESELA_ARRAY(const T, a), TESELA_ARRAY(const T, b), const T* beta, TESELA_ARRAY(T, c)) {
  const Array first(TESELA_PASS(a), 10);
  Arguments arguments(Arguments::Rules::pblas, first);
  const char op_a = arguments.letter(transa, "NTC", 1);
  const char op_b = arguments.letter(transb, "NTC", 2);
  const Operand left = factor(arguments, op_a, first, {m, 3}, {k, 5});
  const Operand right = factor(arguments, op_b, {TESELA_PASS(b), 14}, {k, 5}, {n, 4});
  const Operand result = arguments.matrix({TESELA_PASS(c), 19}, {m, 3}, {n, 4},
                                          *beta == T(0) ? Access::write : Access::update);
  const double flops = *alpha == T(0) ? 0 : real_flops<T>(2 * volume(*m, *n, *k));
  return run(routine, arguments, {flops, *n}, nullptr, [&](const Stage& stage) {
    // Making a matrix is collective, so their order must not be left to the compiler.
    const auto left_factor = applied(op_a, stage.matrix<const T>(left));
    const auto right_factor = applied(op_b, stage.matrix<const T>(right));
    return async::gemm(*alpha, left_factor, right_factor, *beta, stage.matrix<T>(result)).wait();
  });
}

template <class T>
bool trsm(const Routine& routine, Letter side, Letter uplo, Letter trans, Letter diag, Int m, Int n,
          const T* alpha, TESELA_ARRAY(const T, a), TESELA_ARRAY(T, b)) {
  const Array first(TESELA_PASS(a), 11);
  Arguments arguments(Arguments::Rules::pblas, first);
  const auto on = static_cast<Side>(arguments.letter(side, "LR", 1));
  const auto stored = static_cast<Uplo>(arguments.letter(uplo, "LU", 2));
  const char op = arguments.letter(trans, "NTC", 3);
  const auto diagonal = static_cast<Diag>(arguments.letter(diag, "NU", 4));
  const Extent order = on == Side::left ? Extent{m, 5} : Extent{n, 6};
  const Operand triangle = arguments.matrix(first, order, order, Access::read, part_of(stored));
  const Operand solution = arguments.matrix({TESELA_PASS(b), 15}, {m, 5}, {n, 6}, Access::update);
  const double flops = *alpha == T(0) ? 0 : real_flops<T>(volume(*m, *n, *order.value));
  return run(routine, arguments, {flops, *n}, nullptr, [&](const Stage& stage) {
    const auto matrix = applied(op, stage.matrix<const T>(triangle));
    return async::trsm(on, op == 'N' ? stored : opposite(stored), diagonal, *alpha, matrix,
                       stage.matrix<T>(solution))
        .wait();
  });
}

}  // namespace

#define EXPORT(letter, T)                                                                      \
  TESELA_EXPORT(                                                                               \
      letter, T, gemm,                                                                         \
      (Letter transa, Letter transb, Int m, Int n, Int k, const T* alpha,                      \
       TESELA_ARRAY(const T, a), TESELA_ARRAY(const T, b), const T* beta, TESELA_ARRAY(T, c)), \
      transa, transb, m, n, k, alpha, TESELA_PASS(a), TESELA_PASS(b), beta, TESELA_PASS(c))    \
  TESELA_EXPORT(letter, T, trsm,                                                               \
                (Letter side, Letter uplo, Letter trans, Letter diag, Int m, Int n,            \
                 const T* alpha, TESELA_ARRAY(const T, a), TESELA_ARRAY(T, b)),                \
                side, uplo, trans, diag, m, n, alpha, TESELA_PASS(a), TESELA_PASS(b))
TESELA_FOR_EACH_LETTER(EXPORT)

}  // namespace tesela::scalapack
