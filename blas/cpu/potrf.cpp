#include "blas/cpu/cpu.hpp"
#include "blas/cpu/simd/kernels.hpp"
#include "blas/halves.hpp"

namespace tesela::blas {

template <class T>
Index potrf(Cpu& cpu, Uplo uplo, View<T> a) {
  constexpr Index leaf = 256;
  const bool lower = uplo == Uplo::lower;
  // If A = U^H U, then A^T = L L^H with L = U^T.
  if (a.rows <= leaf) return simd::kernels<T>(cpu).cholesky(cpu, lower ? a : a.transpose());
  return potrf_by_halves(cpu, simd::half(a.rows), uplo, a);
}

#define TESELA_INSTANTIATE(T) template Index potrf(Cpu&, Uplo, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas
