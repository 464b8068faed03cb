#pragma once

#include <functional>

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {

/// Gives entry (i, j), counted from 0. It is called from several threads at once.
template <class T>
using EntryFunction = std::type_identity_t<std::function<T(Index i, Index j)>>;

namespace async {

/// B = A. With one of them on a grid and the other local, this scatters or gathers: a local
/// matrix in a call on a grid is one that every rank holds whole.
template <class T>
TESELA_API Future copy(const Input<T>& a, const Writable<T>& b);

/// B = A, in one triangle, or trapezoid
template <class T>
TESELA_API Future copy(Uplo uplo, const Input<T>& a, const Writable<T>& b);

/// B = A^T
template <Scalar T>
Future transpose(const Input<T>& a, const Matrix<T>& b) {
  return async::copy(a.transpose(), b);
}

/// A = alpha A. With alpha 0, A is not read.
template <class T>
TESELA_API Future scale(Value<T> alpha, const Writable<T>& a);

/// B = alpha A + beta B. A matrix that zero multiplies is not read.
template <class T>
TESELA_API Future add(Value<T> alpha, const Input<T>& a, Value<T> beta, const Writable<T>& b);

/// Sets the diagonal to one value, and the rest to another.
template <class T>
TESELA_API Future laset(Value<T> off_diagonal, Value<T> diagonal, const Writable<T>& a);

/// A(i, j) = entry(i, j), on the rank that holds it.
template <class T>
TESELA_API Future generate(const EntryFunction<T>& entry, const Writable<T>& a);

}  // namespace async

TESELA_BLOCKING(void, copy)
TESELA_BLOCKING(void, transpose)
TESELA_BLOCKING(void, scale)
TESELA_BLOCKING(void, add)
TESELA_BLOCKING(void, laset)
TESELA_BLOCKING(void, generate)

}  // namespace tesela
