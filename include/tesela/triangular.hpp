#pragma once

// Triangular matrices. `info` is 0, or the first zero on the diagonal, and then the result holds
// nothing of use.

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {
namespace async {

/// A = A^-1
template <class T>
TESELA_API Future trtri(Uplo uplo, Diag diag, const Writable<T>& a);

/// B = A^-1 B
template <class T>
TESELA_API Future trtrs(Uplo uplo, Diag diag, const Input<T>& a, const Writable<T>& b);

/// Overwrites L with that triangle of L^H L, or U with that of U U^H.
template <class T>
TESELA_API Future lauum(Uplo uplo, const Writable<T>& a);

}  // namespace async

TESELA_BLOCKING(Index, trtri)
TESELA_BLOCKING(Index, trtrs)
TESELA_BLOCKING(void, lauum)

}  // namespace tesela
