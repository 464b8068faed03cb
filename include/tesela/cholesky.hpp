#pragma once

// Positive definite systems. Only the named triangle of A is read or written. `info` is 0, or
// the order of the first leading minor that is not positive definite.

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {
namespace async {

/// Overwrites A with L of A = L L^H, or with U of A = U^H U.
template <class T>
TESELA_API Future potrf(Uplo uplo, const Writable<T>& a);

/// Overwrites B with A^-1 B, given potrf's factor.
template <class T>
TESELA_API Future potrs(Uplo uplo, const Input<T>& factor, const Writable<T>& b);

/// potrf and potrs as one graph. Unless `info` is 0, B holds nothing of use.
template <class T>
TESELA_API Future posv(Uplo uplo, const Writable<T>& a, const Writable<T>& b);

/// Overwrites potrf's factor with that triangle of A^-1.
template <class T>
TESELA_API Future potri(Uplo uplo, const Writable<T>& factor);

}  // namespace async

TESELA_BLOCKING(Index, potrf)
TESELA_BLOCKING(void, potrs)
TESELA_BLOCKING(Index, posv)
TESELA_BLOCKING(Index, potri)

// The same on host arrays, with LAPACK's arguments: a bad argument i returns -i.

template <class T>
TESELA_API Index potrf(char uplo, Index n, T* a, Index lda);

template <class T>
TESELA_API Index potrs(char uplo, Index n, Index nrhs, const T* factor, Index lda, T* b, Index ldb);

template <class T>
TESELA_API Index posv(char uplo, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb);

}  // namespace tesela
