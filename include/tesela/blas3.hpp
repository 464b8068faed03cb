#pragma once

// Matrix products and triangular solves. Pass `a.transpose()` or `a.adjoint()` where the BLAS
// take a flag. A routine in `async` returns at once; its namesake waits.

#include <tesela/future.hpp>
#include <tesela/matrix.hpp>

namespace tesela {
namespace async {

/// C = alpha A B + beta C
template <class T>
TESELA_API Future gemm(Value<T> alpha, const Input<T>& a, const Input<T>& b, Value<T> beta,
                       const Writable<T>& c);

/// C = alpha A B + beta C (left) or alpha B A + beta C (right), given one triangle of symmetric A
template <class T>
TESELA_API Future symm(Side side, Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
                       Value<T> beta, const Writable<T>& c);

/// The same for Hermitian A
template <class T>
TESELA_API Future hemm(Side side, Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
                       Value<T> beta, const Writable<T>& c);

/// C = alpha A A^H + beta C, in one triangle of C
template <class T>
TESELA_API Future herk(Uplo uplo, Real<T> alpha, const Input<T>& a, Real<T> beta,
                       const Writable<T>& c);

/// C = alpha A A^T + beta C, in one triangle of C
template <class T>
TESELA_API Future syrk(Uplo uplo, Value<T> alpha, const Input<T>& a, Value<T> beta,
                       const Writable<T>& c);

/// C = alpha A B^H + conj(alpha) B A^H + beta C, in one triangle of C
template <class T>
TESELA_API Future her2k(Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
                        Real<T> beta, const Writable<T>& c);

/// C = alpha A B^T + alpha B A^T + beta C, in one triangle of C
template <class T>
TESELA_API Future syr2k(Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
                        Value<T> beta, const Writable<T>& c);

/// B = alpha A B (left) or alpha B A (right), for triangular A
template <class T>
TESELA_API Future trmm(Side side, Uplo uplo, Diag diag, Value<T> alpha, const Input<T>& a,
                       const Writable<T>& b);

/// B = alpha A^-1 B (left) or alpha B A^-1 (right), for triangular A
template <class T>
TESELA_API Future trsm(Side side, Uplo uplo, Diag diag, Value<T> alpha, const Input<T>& a,
                       const Writable<T>& b);

}  // namespace async

TESELA_BLOCKING(void, gemm)
TESELA_BLOCKING(void, symm)
TESELA_BLOCKING(void, hemm)
TESELA_BLOCKING(void, herk)
TESELA_BLOCKING(void, syrk)
TESELA_BLOCKING(void, her2k)
TESELA_BLOCKING(void, syr2k)
TESELA_BLOCKING(void, trmm)
TESELA_BLOCKING(void, trsm)

}  // namespace tesela
