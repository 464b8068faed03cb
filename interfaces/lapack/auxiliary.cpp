// Filling and row swaps, which check next to nothing and stay on the calling thread.

#include <cstdlib>

#include "interfaces/lapack/exports.hpp"
#include "interfaces/lapack/systems.hpp"

namespace tesela::lapack {
namespace {

/// It takes any letter for `uplo`.
template <class T>
void laset(const Caller& caller, Uplo uplo, Int m, Int n, T off_diagonal, T diagonal, T* a,
           Int lda) {
  caller.refuse_nan(4, column(&off_diagonal, 1));
  caller.refuse_nan(5, column(&diagonal, 1));
  require(7, caller.layout == column_major || lda >= n);
  const Part part = uplo == Uplo::lower || uplo == Uplo::upper ? part_of(uplo) : Part::all;
  if (m > 0 && n > 0) Serial<T>::fill(part, off_diagonal, diagonal, caller.view(a, m, n, lda));
}

/// The height of A is unknown.
template <class T>
void laswp(const Caller& caller, Int n, T* a, Int lda, Int first, Int last, const Int* ipiv,
           Int stride) {
  require(3, caller.layout == column_major || lda >= n);
  if (n <= 0 || last < first || stride == 0) return;
  const Index above = first - 1;
  const Pivots pivots(last - above);
  const View<Index> rows = pivots.view();
  for (Index i = 0; i < rows.rows; ++i) rows.data[i] = ipiv[above + i * std::abs(Index{stride})];
  Serial<T>::laswp(stride > 0 ? Direction::forward : Direction::backward, rows, above,
                   caller.view(a, last, n, lda).block(above, 0, rows.rows, n));
}

}  // namespace

TESELA_ALL(TESELA_LAPACK_AUXILIARY, laset, 7, 7)
TESELA_ALL(TESELA_LAPACK_AUXILIARY, laswp, 7, 7)

}  // namespace tesela::lapack
