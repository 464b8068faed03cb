#include <algorithm>

#include "blas/cuda/handle.hpp"
#include "blas/cuda/solver.hpp"

namespace tesela::blas {
namespace {

/// The scratch memory keeps what it has grown to.
bool reserve(Cuda& cuda, WorkspaceSizes sizes) try {
  const Scratch<char> room(cuda, sizes.device_entries(), 1);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

template <class T>
Index getrf(Cuda& cuda, View<T> a, View<Index> pivots) {
  const auto sizes_for = [&](cusolverDnParams_t method) {
    WorkspaceSizes sizes;
    TESELA_CUSOLVER(cusolverDnXgetrf_bufferSize, cuda.cusolver(), method, a.rows, a.cols,
                    vendor_type<T>, a.data, a.ld, vendor_type<T>, &sizes.device, &sizes.host);
    return sizes;
  };
  const auto factor = [&](cusolverDnParams_t method, WorkspaceSizes sizes) {
    return run_solver(cuda, sizes, std::min(a.rows, a.cols), [&](auto... work) {
      TESELA_CUSOLVER(cusolverDnXgetrf, cuda.cusolver(), method, a.rows, a.cols, vendor_type<T>,
                      a.data, a.ld, pivots.data, vendor_type<T>, work...);
    });
  };
  // The default method is the faster one, but its workspace is as large as A.
  const WorkspaceSizes large = sizes_for(cuda.cusolver_parameters());
  if (reserve(cuda, large)) return factor(cuda.cusolver_parameters(), large);
  const Handle<cusolverDnParams> lean = make_handle<cusolverDnParams>();
  TESELA_CUSOLVER(cusolverDnSetAdvOptions, lean.get(), CUSOLVERDN_GETRF, CUSOLVER_ALG_1);
  return factor(lean.get(), sizes_for(lean.get()));
}

template <class T>
void getrf_signed(Cuda& cuda, View<T> a) {
  constexpr Index step = pivots_at_once<T>;
  const Index n = a.rows;
  const Scratch<T> rest(cuda, n, n);
  copy<T>(cuda, a, rest);
  for (Index done = step; done < n; done += step)
    for_each<EliminateSigned<T>>(cuda, n - done, n - done, done - step, rest);
  for_each<FinishSigned<T>>(cuda, n, n, rest, a);
}

#define INSTANTIATE(T)                                  \
  template Index getrf<T>(Cuda&, View<T>, View<Index>); \
  template void getrf_signed<T>(Cuda&, View<T>);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::blas
