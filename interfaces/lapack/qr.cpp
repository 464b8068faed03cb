// Orthogonal factorizations.

#include "interfaces/lapack/qr.hpp"

#include "interfaces/lapack/exports.hpp"

namespace tesela::lapack {
namespace {

template <class T, Kind kind = Kind::qr>
Int geqrf(const Caller& caller, Int m, Int n, T* a, Int lda, T* tau, T* work, Int lwork) {
  require(1, m >= 0);
  require(2, n >= 0);
  const auto matrix = caller.matrix(3, a, m, n, lda);
  const Index least = matrix.empty() ? 1 : upright(kind, matrix).cols;
  if (!caller.only_asks_for_workspace(6, work, lwork, least))
    factor(kind, matrix, column(tau, std::min(m, n)));
  return 0;
}

template <class T, Kind kind = Kind::qr>
Int unmqr(const Caller& caller, Side side, Op op, Int m, Int n, Int k, const T* a, Int lda,
          const T* tau, T* c, Int ldc, T* work, Int lwork) {
  const Int length = side == Side::left ? m : n;
  require_option(1, side);
  require_one_of(2, op, Op::none, adjoint_op<T>);
  require(3, m >= 0);
  require(4, n >= 0);
  require(5, k >= 0 && k <= length);
  const auto reflectors =
      kind == Kind::qr ? caller.matrix(6, a, length, k, lda) : caller.matrix(6, a, k, length, lda);
  caller.refuse_nan(8, column(tau, k));
  const auto result = caller.matrix(9, c, m, n, ldc);
  if (!caller.only_asks_for_workspace(11, work, lwork, side == Side::left ? n : m))
    multiply_by_q(kind, side, op, reflectors, column(tau, k), result);
  return 0;
}

template <class T, Kind kind = Kind::qr>
Int ungqr(const Caller& caller, Int m, Int n, Int k, T* a, Int lda, const T* tau, T* work,
          Int lwork) {
  const Int vectors = kind == Kind::qr ? n : m;
  require(1, m >= 0);
  require(2, n >= 0 && vectors == std::min(m, n));
  require(3, k >= 0 && k <= vectors);
  const auto q = caller.matrix(4, a, m, n, lda);
  const auto scalars = column(tau, k);
  caller.refuse_nan(6, scalars);
  if (caller.only_asks_for_workspace(7, work, lwork, vectors) || q.empty()) return 0;
  const auto entry = kind == Kind::qr ? TESELA_ENTRY(ungqr) : TESELA_ENTRY(unglq);
  if (!offload_if_large<T>(cost_of_reflecting(k, m, n), entry, q, scalars))
    Serial<T>::ungqr(upright(kind, q), scalars);
  return 0;
}

template <class T>
constexpr auto gelqf = geqrf<T, Kind::lq>;
template <class T>
constexpr auto unmlq = unmqr<T, Kind::lq>;
template <class T>
constexpr auto unglq = ungqr<T, Kind::lq>;

}  // namespace

TESELA_ALL(TESELA_LAPACK, geqrf, 7, 5)
TESELA_ALL(TESELA_LAPACK, gelqf, 7, 5)
TESELA_REAL(TESELA_LAPACK, ormqr, unmqr, 12, 10)
TESELA_REAL(TESELA_LAPACK, ormlq, unmlq, 12, 10)
TESELA_REAL(TESELA_LAPACK, orgqr, ungqr, 8, 6)
TESELA_REAL(TESELA_LAPACK, orglq, unglq, 8, 6)
TESELA_COMPLEX(TESELA_LAPACK, unmqr, unmqr, 12, 10)
TESELA_COMPLEX(TESELA_LAPACK, unmlq, unmlq, 12, 10)
TESELA_COMPLEX(TESELA_LAPACK, ungqr, ungqr, 8, 6)
TESELA_COMPLEX(TESELA_LAPACK, unglq, unglq, 8, 6)

}  // namespace tesela::lapack
