#pragma once

// Orthogonal factorizations, with LAPACK's reflectors and tau. `tau` is a column on the host or on
// A's GPU; on a grid, every rank holds all of it. Each routine takes real and complex types.

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {
namespace async {

/// Overwrites A with R of A = Q R, and below it the reflectors of Q.
template <class T>
TESELA_API Future geqrf(const Writable<T>& a, const Writable<T>& tau);

/// Overwrites A with L of A = L Q, and right of it the reflectors of Q.
template <class T>
TESELA_API Future gelqf(const Writable<T>& a, const Writable<T>& tau);

/// C = op(Q) C or C op(Q), for the first `tau.rows()` reflectors of geqrf.
template <class T>
TESELA_API Future unmqr(Side side, Op op, const Input<T>& a, const Input<T>& tau,
                        const Writable<T>& c);

/// The same for those of gelqf.
template <class T>
TESELA_API Future unmlq(Side side, Op op, const Input<T>& a, const Input<T>& tau,
                        const Writable<T>& c);

/// Overwrites a tall A, which starts with `tau.rows()` reflectors of geqrf, with the first columns
/// of Q.
template <class T>
TESELA_API Future ungqr(const Writable<T>& a, const Input<T>& tau);

/// Overwrites a wide A, which starts with `tau.rows()` reflectors of gelqf, with the first rows of
/// Q.
template <class T>
TESELA_API Future unglq(const Writable<T>& a, const Input<T>& tau);

/// For an m x n A of full rank, which it overwrites with its factors: the X with the least
/// |A X - B|, or if m < n the least X with A X = B. B has max(m, n) rows, of which the first m are
/// read and the first n become X. Pass `a.adjoint()` for LAPACK's transposed problem. `info` is 0,
/// or the first zero on the diagonal of the triangular factor.
template <class T>
TESELA_API Future gels(const Writable<T>& a, const Writable<T>& b);

// LAPACK's names for the real types.
Future ormqr(const auto&... arguments) { return async::unmqr(arguments...); }
Future ormlq(const auto&... arguments) { return async::unmlq(arguments...); }
Future orgqr(const auto&... arguments) { return async::ungqr(arguments...); }
Future orglq(const auto&... arguments) { return async::unglq(arguments...); }

}  // namespace async

TESELA_BLOCKING(void, geqrf)
TESELA_BLOCKING(void, gelqf)
TESELA_BLOCKING(void, unmqr)
TESELA_BLOCKING(void, unmlq)
TESELA_BLOCKING(void, ungqr)
TESELA_BLOCKING(void, unglq)
TESELA_BLOCKING(void, ormqr)
TESELA_BLOCKING(void, ormlq)
TESELA_BLOCKING(void, orgqr)
TESELA_BLOCKING(void, orglq)
TESELA_BLOCKING(Index, gels)

}  // namespace tesela
