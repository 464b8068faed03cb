#include "blas/cuda/operand.hpp"

namespace tesela::blas {
namespace {

template <class T>
void herk(Cuda& cuda, Uplo uplo, Real<T> alpha, ConstView<T> a, Real<T> beta, View<T> c) {
  const Operand<T> factor(cuda, a, a.transposed != a.conjugated);
  const auto call = [&](auto... arguments) {
    if constexpr (std::is_same_v<Real<T>, float>) {
      TESELA_CUBLAS(cublasCherk_v2_64, arguments...);
    } else {
      TESELA_CUBLAS(cublasZherk_v2_64, arguments...);
    }
  };
  call(cuda.cublas(), fill_mode(uplo), factor.operation(), c.rows, a.cols, &alpha, factor.data(),
       factor.ld(), &beta, vendor_pointer(c.data), c.ld);
}

/// cuBLAS has tensor-core precisions for gemm alone.
template <class T>
void rank_k_by_products(Cuda& cuda, Symmetry symmetry, Uplo uplo, T alpha, ConstView<T> a, T beta,
                        View<T> c) {
  constexpr Index widest_whole_block = 2048;
  const Index n = c.rows;
  if (n <= widest_whole_block)
    return rank_2k<T>(cuda, symmetry, uplo, alpha / T(2), a, a.mirror(symmetry), beta, c);
  const Index n1 = half(n);
  const Index n2 = n - n1;
  const View<const T> a1 = a.block(0, 0, n1, a.cols);
  const View<const T> a2 = a.block(n1, 0, n2, a.cols);
  rank_k_by_products<T>(cuda, symmetry, uplo, alpha, a1, beta, c.block(0, 0, n1, n1));
  rank_k_by_products<T>(cuda, symmetry, uplo, alpha, a2, beta, c.block(n1, n1, n2, n2));
  if (uplo == Uplo::lower)
    return gemm<T>(cuda, alpha, a2, a1.mirror(symmetry), beta, c.block(n1, 0, n2, n1));
  gemm<T>(cuda, alpha, a1, a2.mirror(symmetry), beta, c.block(0, n1, n1, n2));
}

}  // namespace

template <class T>
void rank_k(Cuda& cuda, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
            std::type_identity_t<T> beta, View<T> c) {
  // A small triangle has too few blocks to fill a GPU, and only gemm splits the inner dimension.
  const bool deep = c.rows <= 512 && a.cols > 4 * c.rows;
  if (deep || cuda.precision<T>() != Precision::full)
    return rank_k_by_products<T>(cuda, symmetry, uplo, alpha, a, beta, c);
  if constexpr (is_complex<T>) {
    if (symmetry == Symmetry::hermitian) {
      herk<T>(cuda, uplo, alpha.real(), a, beta.real(), c);
      return;
    }
  }
  const Operand<T> factor(cuda, a, a.conjugated);
  const Vendor<T> scalars[] = {vendor_value(alpha), vendor_value(beta)};
  TESELA_CUBLAS_FOR(T, syrk, cuda.cublas(), fill_mode(uplo), factor.operation(), c.rows, a.cols,
                    &scalars[0], factor.data(), factor.ld(), &scalars[1], vendor_pointer(c.data),
                    c.ld);
}

#define INSTANTIATE(T) template void rank_k<T>(Cuda&, Symmetry, Uplo, T, ConstView<T>, T, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
