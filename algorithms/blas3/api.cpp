#include <tesela/blas3.hpp>

#include <cmath>

#include "algorithms/blas3/blas3.hpp"

namespace tesela::async {

using namespace algorithms;

namespace {

using Width = runtime::Work::Width;

/// The order of a square matrix with as many entries.
template <class T>
Index mean_order(const Matrix<T>& a) {
  return static_cast<Index>(std::sqrt(volume(a.rows(), a.cols())));
}

template <class T>
Triangle<T> lower_of(Symmetry symmetry, Uplo uplo, const Matrix<T>& a) {
  return symmetry == Symmetry::hermitian ? as_lower(uplo, a) : transposed_to_lower(uplo, a);
}

template <class T>
void require_side(const char* routine, Side side, const Input<T>& a, const Matrix<T>& b) {
  require_shapes(is_square(a) && a.rows() == (side == Side::left ? b.rows() : b.cols()), routine,
                 "A must be square, and fit that side of the other operand", a, b);
}

template <class T>
Future multiply_by_symmetric(const char* routine, Symmetry symmetry, Side side, Uplo uplo, T alpha,
                             const Input<T>& a, const Input<T>& b, T beta, const Matrix<T>& c) {
  require_side(routine, side, a, c);
  require_same_shape(routine, b, c);
  if (side == Side::right) {
    return multiply_by_symmetric(routine, symmetry, Side::left, opposite(uplo), alpha,
                                 a.transpose(), b.transpose(), beta, c.transpose());
  }
  return run<T>(
      spreading({routine, 2 * volume(c.rows(), c.cols(), a.rows()),
                 std::min(a.rows(), mean_order(c)), Width::wide}),
      [&](Call& call, const auto& result, const auto& symmetric, const auto& general) {
        algorithms::symm(call, symmetry, alpha, symmetric, general, beta, result);
      },
      c, lower_of(symmetry, uplo, a), b);
}

template <class T>
runtime::Work triangle_work(const char* routine, int terms, const Input<T>& a, const Matrix<T>& c) {
  require_shapes(is_square(c) && a.rows() == c.rows(), routine,
                 "C must be square, with the rows of A", a, c);
  return spreading({routine, volume(terms, c.rows(), c.rows(), a.cols()), c.rows(), Width::wide});
}

template <class T>
Future update_triangle(const char* routine, Symmetry symmetry, Uplo uplo, T alpha,
                       const Input<T>& a, T beta, const Matrix<T>& c) {
  return run<T>(
      vendor_routine(triangle_work(routine, 1, a, c)),
      [&](Call& call, const auto& result, const auto& factor) {
        rank_k(call, symmetry, alpha, factor, beta, result);
      },
      lower_of(symmetry, uplo, c), a);
}

template <class T>
Future update_triangle(const char* routine, Symmetry symmetry, Uplo uplo, T alpha,
                       const Input<T>& a, const Input<T>& b, T beta, const Matrix<T>& c) {
  require_same_shape(routine, a, b);
  return run<T>(
      triangle_work(routine, 2, a, c),
      [&](Call& call, const auto& result, const auto& first, const auto& second) {
        rank_2k(call, symmetry, alpha, first, second, beta, result);
      },
      lower_of(symmetry, uplo, c), a, b);
}

/// These run along block columns, so one from the left is tiled as its transpose.
template <class T>
Future apply_triangle(const char* routine, const auto& algorithm, Side side, Uplo uplo, Diag diag,
                      T alpha, const Input<T>& a, const Matrix<T>& b) {
  require_side(routine, side, a, b);
  if (side == Side::left) {
    return apply_triangle(routine, algorithm, Side::right, opposite(uplo), diag, alpha,
                          a.transpose(), b.transpose());
  }
  return run<T>(
      spreading(vendor_routine({routine, volume(b.rows(), b.cols(), a.rows()), a.rows(),
                                b.rows() >= a.rows() ? Width::wide : Width::usual})),
      [&](Call& call, const auto& result, const auto& triangle) {
        algorithm(call, side, uplo, diag, alpha, triangle, result);
      },
      b, Triangle{uplo, a});
}

}  // namespace

template <class T>
Future gemm(Value<T> alpha, const Input<T>& a, const Input<T>& b, Value<T> beta,
            const Writable<T>& c) {
  require_shapes(a.rows() == c.rows() && a.cols() == b.rows() && b.cols() == c.cols(), "gemm",
                 "A, B and C must be m x k, k x n and m x n", a, b, c);
  // When the inner dimension is the long one, it is the one that both inputs' block columns divide.
  const bool deep = a.cols() > 2 * std::max(c.rows(), c.cols());
  return run<T>(
      spreading(
          vendor_routine({"gemm", 2 * volume(c.rows(), c.cols(), a.cols()),
                          deep ? a.cols() : mean_order(c), deep ? Width::usual : Width::wide})),
      [&](Call& call, const auto& result, const auto& left, const auto& right) {
        algorithms::gemm(call, alpha, left, deep ? right.transpose() : right, beta, result);
      },
      c, a, deep ? b.transpose() : b);
}

template <class T>
Future herk(Uplo uplo, Real<T> alpha, const Input<T>& a, Real<T> beta, const Writable<T>& c) {
  return update_triangle<T>("herk", Symmetry::hermitian, uplo, alpha, a, beta, c);
}

template <class T>
Future syrk(Uplo uplo, Value<T> alpha, const Input<T>& a, Value<T> beta, const Writable<T>& c) {
  return update_triangle<T>("syrk", Symmetry::symmetric, uplo, alpha, a, beta, c);
}

template <class T>
Future trsm(Side side, Uplo uplo, Diag diag, Value<T> alpha, const Input<T>& a,
            const Writable<T>& b) {
  return apply_triangle<T>("trsm", algorithms::trsm<T>, side, uplo, diag, alpha, a, b);
}

template <class T>
Future trmm(Side side, Uplo uplo, Diag diag, Value<T> alpha, const Input<T>& a,
            const Writable<T>& b) {
  return apply_triangle<T>("trmm", algorithms::trmm<T>, side, uplo, diag, alpha, a, b);
}

template <class T>
Future symm(Side side, Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
            Value<T> beta, const Writable<T>& c) {
  return multiply_by_symmetric<T>("symm", Symmetry::symmetric, side, uplo, alpha, a, b, beta, c);
}

template <class T>
Future hemm(Side side, Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b,
            Value<T> beta, const Writable<T>& c) {
  return multiply_by_symmetric<T>("hemm", Symmetry::hermitian, side, uplo, alpha, a, b, beta, c);
}

template <class T>
Future her2k(Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b, Real<T> beta,
             const Writable<T>& c) {
  return update_triangle<T>("her2k", Symmetry::hermitian, uplo, alpha, a, b, beta, c);
}

template <class T>
Future syr2k(Uplo uplo, Value<T> alpha, const Input<T>& a, const Input<T>& b, Value<T> beta,
             const Writable<T>& c) {
  return update_triangle<T>("syr2k", Symmetry::symmetric, uplo, alpha, a, b, beta, c);
}

#define INSTANTIATE(T)                  \
  template decltype(gemm<T>) gemm<T>;   \
  template decltype(symm<T>) symm<T>;   \
  template decltype(hemm<T>) hemm<T>;   \
  template decltype(herk<T>) herk<T>;   \
  template decltype(syrk<T>) syrk<T>;   \
  template decltype(her2k<T>) her2k<T>; \
  template decltype(syr2k<T>) syr2k<T>; \
  template decltype(trmm<T>) trmm<T>;   \
  template decltype(trsm<T>) trsm<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::async
