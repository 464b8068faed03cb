// Positive definite, general and triangular systems.

#include "interfaces/lapack/systems.hpp"

#include "interfaces/lapack/exports.hpp"

namespace tesela::lapack {
namespace {

template <class T>
Int potrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  const auto matrix = triangle_of(caller, uplo, n, a, lda);
  Index info = 0;
  if (n > 0 && !offload_if_large<T>(volume(n, n, n) / 3, TESELA_ENTRY(potrf), uplo, matrix, &info))
    info = Serial<T>::potrf(uplo, matrix);
  return static_cast<Int>(info);
}

template <class T>
Int potrs(const Caller& caller, Uplo uplo, Int n, Int nrhs, const T* a, Int lda, T* b, Int ldb) {
  const auto [factor, x] = definite_system(caller, uplo, n, nrhs, a, lda, b, ldb);
  if (!x.empty() &&
      !offload_if_large<T>(volume(2, n, n, nrhs), TESELA_ENTRY(potrs), uplo, factor, x))
    Serial<T>::potrs(uplo, factor, x);
  return 0;
}

template <class T>
Int posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  const auto [matrix, x] = definite_system(caller, uplo, n, nrhs, a, lda, b, ldb);
  return solve_definite(uplo, matrix, x);
}

template <class T>
Int potri(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  const auto factor = triangle_of(caller, uplo, n, a, lda);
  Index info = Serial<T>::zero_pivot(factor);
  if (n > 0 && info == 0 &&
      !offload_if_large<T>(volume(4, n, n, n), TESELA_ENTRY(potri), uplo, factor, &info)) {
    Serial<T>::trtri(uplo, Diag::non_unit, factor);
    Serial<T>::lauum(uplo, factor);
  }
  return static_cast<Int>(info);
}

template <class T>
Int getrf(const Caller& caller, Int m, Int n, T* a, Int lda, Int* ipiv) {
  require(1, m >= 0);
  require(2, n >= 0);
  const auto matrix = caller.matrix(3, a, m, n, lda);
  if (matrix.empty()) return 0;
  const Pivots pivots(std::min(m, n));
  Index info = 0;
  if (!offload_if_large<T>(volume(m, n, std::min(m, n)), TESELA_ENTRY(getrf), matrix, pivots.view(),
                           &info)) {
    info = Serial<T>::getrf(matrix, pivots.view());
  }
  pivots.write_to(ipiv);
  return static_cast<Int>(info);
}

template <class T>
Int getrs(const Caller& caller, Op op, Int n, Int nrhs, const T* a, Int lda, const Int* ipiv, T* b,
          Int ldb) {
  require_option(1, op);
  const auto [factors, x] = general_system(caller, 2, n, nrhs, a, lda, b, ldb);
  if (x.empty()) return 0;
  const Pivots pivots(6, ipiv, n);
  if (!offload_if_large<T>(volume(2, n, n, nrhs), TESELA_ENTRY(getrs), op, factors, pivots.view(),
                           x))
    Serial<T>::getrs(op, factors, pivots.view(), x);
  return 0;
}

template <class T>
Int gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb) {
  const auto [matrix, x] = general_system(caller, 1, n, nrhs, a, lda, b, ldb);
  return solve_general(matrix, ipiv, x);
}

template <class T>
Int getri(const Caller& caller, Int n, T* a, Int lda, const Int* ipiv, T* work, Int lwork) {
  require(1, n >= 0);
  const auto factors = caller.matrix(2, a, n, n, lda);
  if (caller.only_asks_for_workspace(5, work, lwork, n) || n == 0) return 0;
  Index info = Serial<T>::zero_pivot(factors);
  if (info != 0) return static_cast<Int>(info);
  const Pivots pivots(4, ipiv, n);
  if (!offload_if_large<T>(volume(2, n, n, n), TESELA_ENTRY(getri), factors, pivots.view(), &info))
    Serial<T>::getri(factors, pivots.view());
  return static_cast<Int>(info);
}

template <class T>
Int trtri(const Caller& caller, Uplo uplo, Diag diag, Int n, T* a, Int lda) {
  require_option(1, uplo);
  require_option(2, diag);
  require(3, n >= 0);
  const auto triangle = caller.matrix(4, a, n, n, lda, part_of(uplo), diag);
  Index info = diag == Diag::unit ? 0 : Serial<T>::zero_pivot(triangle);
  if (n > 0 && info == 0 &&
      !offload_if_large<T>(volume(2, n, n, n), TESELA_ENTRY(trtri), uplo, diag, triangle, &info)) {
    Serial<T>::trtri(uplo, diag, triangle);
  }
  return static_cast<Int>(info);
}

template <class T>
Int trtrs(const Caller& caller, Uplo uplo, Op op, Diag diag, Int n, Int nrhs, const T* a, Int lda,
          T* b, Int ldb) {
  require_option(1, uplo);
  require_option(2, op);
  require_option(3, diag);
  require(4, n >= 0);
  require(5, nrhs >= 0);
  const auto triangle = with_op(op, caller.matrix(6, a, n, n, lda, part_of(uplo), diag));
  const auto x = caller.matrix(8, b, n, nrhs, ldb);
  const Uplo seen = with_op(op, uplo);
  Index info = diag == Diag::unit ? 0 : Serial<T>::zero_pivot(triangle);
  if (!x.empty() && info == 0 &&
      !offload_if_large<T>(volume(n, n, nrhs), TESELA_ENTRY(trtrs), seen, diag, triangle, x,
                           &info)) {
    Serial<T>::trsm(Side::left, seen, diag, 1, triangle, x);
  }
  return static_cast<Int>(info);
}

template <class T>
Int lauum(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  const auto triangle = triangle_of(caller, uplo, n, a, lda);
  if (n > 0 && !offload_if_large<T>(volume(2, n, n, n), TESELA_ENTRY(lauum), uplo, triangle))
    Serial<T>::lauum(uplo, triangle);
  return 0;
}

}  // namespace

TESELA_ALL(TESELA_LAPACK, potrf, 4, 4)
TESELA_ALL(TESELA_LAPACK, potrs, 7, 7)
TESELA_ALL(TESELA_LAPACK, posv, 7, 7)
TESELA_ALL(TESELA_LAPACK, potri, 4, 4)
TESELA_ALL(TESELA_LAPACK, getrf, 5, 5)
TESELA_ALL(TESELA_LAPACK, getrs, 8, 8)
TESELA_ALL(TESELA_LAPACK, gesv, 7, 7)
TESELA_ALL(TESELA_LAPACK, getri, 6, 4)
TESELA_ALL(TESELA_LAPACK, trtri, 5, 5)
TESELA_ALL(TESELA_LAPACK, trtrs, 9, 9)
TESELA_ALL(TESELA_LAPACK, lauum, 4, 4)

}  // namespace tesela::lapack
