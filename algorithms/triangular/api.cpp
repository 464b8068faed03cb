#include <tesela/triangular.hpp>

#include "algorithms/triangular/inverse.hpp"

namespace tesela::async {

using namespace algorithms;

template <class T>
Future trtri(Uplo uplo, Diag diag, const Writable<T>& a) {
  require_square("trtri", a);
  const Index n = a.rows();
  return run<T>(
      {"trtri", volume(n, n, n) / 3, n},
      [&](Call& call, const auto& l) { algorithms::trtri(call, diag, l); },
      transposed_to_lower(uplo, a));
}

template <class T>
Future trtrs(Uplo uplo, Diag diag, const Input<T>& a, const Writable<T>& b) {
  require_system("trtrs", a, b);
  const Index n = a.rows();
  return run<T>(
      spreading(vendor_routine({"trtrs", volume(n, n, b.cols()), n})),
      [&](Call& call, const auto& triangle, const auto& solution) {
        if (diag == Diag::non_unit) find_zero_pivot(call, triangle);
        algorithms::trsm(call, Side::left, uplo, diag, 1, triangle, solution);
      },
      Triangle{uplo, a}, b);
}

template <class T>
Future lauum(Uplo uplo, const Writable<T>& a) {
  require_square("lauum", a);
  const Index n = a.rows();
  return run<T>({"lauum", volume(n, n, n) / 3, n}, algorithms::lauum<T>, as_lower(uplo, a));
}

#define INSTANTIATE(T)                  \
  template decltype(trtri<T>) trtri<T>; \
  template decltype(trtrs<T>) trtrs<T>; \
  template decltype(lauum<T>) lauum<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::async
