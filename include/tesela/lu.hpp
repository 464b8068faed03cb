#pragma once

// General systems, with LAPACK's factors and pivots: row i was swapped with row `pivots(i, 0)`,
// counted from 1. `pivots` is a column on the host or on A's GPU; on a grid, every rank holds all
// of it. `info` is 0, or the first zero on the diagonal of U.

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {
namespace async {

/// Overwrites A, of any shape, with L and U of P A = L U. It is completed even if A is singular.
template <class T>
TESELA_API Future getrf(const Writable<T>& a, const Matrix<Index>& pivots);

/// Overwrites B with A^-1 B, A^-T B or A^-H B, given getrf's results.
template <class T>
TESELA_API Future getrs(Op op, const Input<T>& factors, const Input<Index>& pivots,
                        const Writable<T>& b);

/// getrf and getrs as one graph. Unless `info` is 0, B holds nothing of use.
template <class T>
TESELA_API Future gesv(const Writable<T>& a, const Matrix<Index>& pivots, const Writable<T>& b);

/// Overwrites getrf's factors with A^-1.
template <class T>
TESELA_API Future getri(const Writable<T>& factors, const Input<Index>& pivots);

/// Makes all the swaps in `pivots`, first to last or last to first.
template <class T>
TESELA_API Future laswp(Direction direction, const Input<Index>& pivots, const Writable<T>& a);

}  // namespace async

TESELA_BLOCKING(Index, getrf)
TESELA_BLOCKING(void, getrs)
TESELA_BLOCKING(Index, gesv)
TESELA_BLOCKING(Index, getri)
TESELA_BLOCKING(void, laswp)

}  // namespace tesela
