#include <tesela/cholesky.hpp>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/triangular/inverse.hpp"

namespace tesela {
namespace async {

using namespace algorithms;

template <class T>
Future potrf(Uplo uplo, const Writable<T>& a) {
  require_square("potrf", a);
  const Index n = a.rows();
  return run<T>({"potrf", volume(n, n, n) / 3, n}, algorithms::potrf<T>, as_lower(uplo, a));
}

template <class T>
Future potrs(Uplo uplo, const Input<T>& factor, const Writable<T>& b) {
  require_system("potrs", factor, b);
  const Index n = b.rows();
  return run<T>(spreading(vendor_routine({"potrs", 2 * volume(n, n, b.cols()), n})),
                algorithms::potrs<T>, as_lower(uplo, factor), b);
}

template <class T>
Future posv(Uplo uplo, const Writable<T>& a, const Writable<T>& b) {
  require_system("posv", a, b);
  const Index n = b.rows();
  return run<T>(
      {"posv", volume(n, n, n) / 3 + 2 * volume(n, n, b.cols()), n},
      [](Call& call, const auto& lower, const auto& solution) {
        algorithms::potrf(call, lower);
        algorithms::potrs(call, lower, solution);
      },
      as_lower(uplo, a), b);
}

template <class T>
Future potri(Uplo uplo, const Writable<T>& factor) {
  require_square("potri", factor);
  const Index n = factor.rows();
  return run<T>(
      {"potri", 2 * volume(n, n, n) / 3, n},
      [](Call& call, const auto& l) {
        // A^-1 = L^-H L^-1
        algorithms::trtri(call, Diag::non_unit, l);
        algorithms::lauum(call, l);
      },
      as_lower(uplo, factor));
}

}  // namespace async

namespace {

/// Minus the position of the first bad argument, or 0.
Index first_bad(std::initializer_list<bool> good) {
  const auto* const bad = std::ranges::find(good, false);
  return bad == good.end() ? 0 : good.begin() - bad - 1;
}

bool names_triangle(char uplo) {
  return std::string_view("LlUu").find(uplo) != std::string_view::npos;
}

Uplo triangle_named(char uplo) { return uplo == 'L' || uplo == 'l' ? Uplo::lower : Uplo::upper; }

Index check_system(char uplo, Index n, Index nrhs, const void* a, Index lda, const void* b,
                   Index ldb) {
  const Index least_ld = std::max<Index>(n, 1);
  return first_bad({names_triangle(uplo), n >= 0, nrhs >= 0, a != nullptr || n == 0,
                    lda >= least_ld, b != nullptr || n == 0 || nrhs == 0, ldb >= least_ld});
}

}  // namespace

template <class T>
Index potrf(char uplo, Index n, T* a, Index lda) {
  const Index bad = first_bad(
      {names_triangle(uplo), n >= 0, a != nullptr || n == 0, lda >= std::max<Index>(n, 1)});
  return bad != 0 ? bad : potrf(triangle_named(uplo), Matrix<T>::on_host(a, n, n, lda));
}

template <class T>
Index potrs(char uplo, Index n, Index nrhs, const T* factor, Index lda, T* b, Index ldb) {
  if (const Index bad = check_system(uplo, n, nrhs, factor, lda, b, ldb)) return bad;
  potrs(triangle_named(uplo), Input<T>::on_host(factor, n, n, lda),
        Matrix<T>::on_host(b, n, nrhs, ldb));
  return 0;
}

template <class T>
Index posv(char uplo, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb) {
  if (const Index bad = check_system(uplo, n, nrhs, a, lda, b, ldb)) return bad;
  // Two calls, because LAPACK leaves B alone when the factorization fails.
  const Index info = potrf(uplo, n, a, lda);
  return info != 0 ? info : potrs<T>(uplo, n, nrhs, a, lda, b, ldb);
}

#define INSTANTIATE(T)                                                      \
  template Future async::potrf<T>(Uplo, const Matrix<T>&);                  \
  template Future async::potrs<T>(Uplo, const Input<T>&, const Matrix<T>&); \
  template Future async::posv<T>(Uplo, const Matrix<T>&, const Matrix<T>&); \
  template Future async::potri<T>(Uplo, const Matrix<T>&);                  \
  template Index potrf<T>(char, Index, T*, Index);                          \
  template Index potrs<T>(char, Index, Index, const T*, Index, T*, Index);  \
  template Index posv<T>(char, Index, Index, T*, Index, T*, Index);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
