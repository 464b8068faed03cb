#include "blas/cuda/solver.hpp"

namespace tesela::blas {

template <class T>
void geqrf(Cuda& cuda, View<T> a, View<T> tau) {
  WorkspaceSizes sizes;
  TESELA_CUSOLVER(cusolverDnXgeqrf_bufferSize, cuda.cusolver(), cuda.cusolver_parameters(), a.rows,
                  a.cols, vendor_type<T>, a.data, a.ld, vendor_type<T>, tau.data, vendor_type<T>,
                  &sizes.device, &sizes.host);
  run_solver(cuda, sizes, 0, [&](auto... work) {
    TESELA_CUSOLVER(cusolverDnXgeqrf, cuda.cusolver(), cuda.cusolver_parameters(), a.rows, a.cols,
                    vendor_type<T>, a.data, a.ld, vendor_type<T>, tau.data, vendor_type<T>,
                    work...);
  });
}

#define INSTANTIATE(T) template void geqrf<T>(Cuda&, View<T>, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
