#include "blas/cuda/operand.hpp"
#include "blas/halves.hpp"

namespace tesela::blas {

// As products, which have the tensor-core precisions that cuBLAS's trmm lacks.
template <class T>
void trmm(Cuda& cuda, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha,
          ConstView<T> a, View<T> b) {
  const Index n = a.rows;
  if (n > 1024) return trmm_by_halves<T>(cuda, half(n), side, uplo, diag, alpha, a, b);
  const Scratch<T> lower(cuda, n, n);
  for_each<ExpandEntry<T>>(cuda, n, n, structure_of(diag), uplo == Uplo::lower ? a : a.transpose(),
                           lower);
  const View<const T> whole = uplo == Uplo::lower ? lower.stored() : lower.transpose();
  // The copy of B stays small, and each product still fills a GPU.
  const Index most = (Index{1} << 24) / std::max<Index>(n, 1);
  const Strips<T> strips{side, b};
  for (Index first = 0; first < strips.count(); first += most) {
    const View<T> strip = strips.some(first, std::min(most, strips.count() - first));
    const Scratch<T> old(cuda, strip.rows, strip.cols);
    copy<T>(cuda, strip, old);
    side == Side::left ? gemm<T>(cuda, alpha, whole, old, 0, strip)
                       : gemm<T>(cuda, alpha, old, whole, 0, strip);
  }
}

#define INSTANTIATE(T) template void trmm<T>(Cuda&, Side, Uplo, Diag, T, ConstView<T>, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
