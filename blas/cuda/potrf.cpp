#include "blas/cuda/operand.hpp"
#include "blas/cuda/solver.hpp"
#include "blas/halves.hpp"

namespace tesela::blas {
namespace {

/// Bounds the scratch memory.
constexpr Index largest_copied_order = 4096;

/// In the lower triangle, on which cuSOLVER is faster.
template <class T>
Index factor_whole(Cuda& cuda, View<T> a) {
  const Index n = a.rows;
  WorkspaceSizes sizes;
  TESELA_CUSOLVER(cusolverDnXpotrf_bufferSize, cuda.cusolver(), cuda.cusolver_parameters(),
                  CUBLAS_FILL_MODE_LOWER, n, vendor_type<T>, a.data, a.ld, vendor_type<T>,
                  &sizes.device, &sizes.host);
  const Index info = run_solver(cuda, sizes, n, [&](auto... work) {
    TESELA_CUSOLVER(cusolverDnXpotrf, cuda.cusolver(), cuda.cusolver_parameters(),
                    CUBLAS_FILL_MODE_LOWER, n, vendor_type<T>, a.data, a.ld, vendor_type<T>,
                    work...);
  });

  // cuSOLVER passes over a NaN pivot.
  const std::vector<T> pivots = entries<T>(cuda, a.diagonal());
  for (Index j = 0; j < (info > 0 ? info - 1 : n); ++j) {
    if (!(std::real(pivots[static_cast<std::size_t>(j)]) > 0)) return j + 1;
  }
  return info;
}

}  // namespace

template <class T>
Index potrf(Cuda& cuda, Uplo uplo, View<T> a) {
  const Index n = a.rows;
  if (n > largest_copied_order) return potrf_by_halves(cuda, half(n), uplo, a);
  // cuSOLVER is given a truly Hermitian copy. The other triangle and the imaginary parts of the
  // diagonal may hold anything, and some of its Cholesky routines write to that triangle.
  const auto as_lower = [&](View<T> x) { return uplo == Uplo::lower ? x : x.adjoint(); };
  const Scratch<T> whole(cuda, n, n);
  for_each<ExpandEntry<T>>(cuda, n, n, Structure::hermitian, as_lower(a), whole);
  const Index info = factor_whole<T>(cuda, whole);
  for_each<CopyTriangle<T>>(cuda, n, n, part_of(uplo), as_lower(whole), a);
  return info;
}

#define INSTANTIATE(T) template Index potrf<T>(Cuda&, Uplo, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
