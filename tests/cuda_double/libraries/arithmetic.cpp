#include "tests/cuda_double/libraries/arithmetic.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

// Fortran takes every argument by address, so one declaration serves the four types.
extern "C" {
using In = const void*;
using Out = void*;
using Gemm = void(In, In, In, In, In, In, In, In, In, In, In, Out, In);
using Syrk = void(In, In, In, In, In, In, In, In, Out, In);
using Trsm = void(In, In, In, In, In, In, In, In, In, Out, In);
using Getrf = void(In, In, Out, In, Out, Out);
using Getrs = void(In, In, In, In, In, In, Out, In, Out);
using Geqrf = void(In, In, Out, In, Out, Out, In, Out);
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Syrk ssyrk_, dsyrk_, csyrk_, zsyrk_, cherk_, zherk_;
Trsm strsm_, dtrsm_, ctrsm_, ztrsm_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
void dormqr_(In, In, In, In, In, In, In, In, Out, In, Out, In, Out);

// The linker sends this copy of OpenBLAS's getenv calls here: it must start no threads, whatever
// the program asks of its own BLAS.
// NOLINTBEGIN(bugprone-reserved-identifier)
const char* __real_getenv(const char* name);
[[gnu::visibility("hidden")]] const char* __wrap_getenv(const char* name) {
  return std::strcmp(name, "OPENBLAS_NUM_THREADS") == 0 ? "1" : __real_getenv(name);
}
// NOLINTEND(bugprone-reserved-identifier)
}

namespace cuda_double {
namespace {

template <class T, class Routine>
Routine* for_type(Routine* s, Routine* d, Routine* c, Routine* z) {
  constexpr bool single = std::is_same_v<Real<T>, float>;
  return is_complex<T> ? (single ? c : z) : (single ? s : d);
}

template <class T>
T entry(char op, Array<T> a, int i, int j) {
  if constexpr (is_complex<T>) {
    if (op == 'C') return std::conj(a(j, i));
  }
  return op == 'N' ? a(i, j) : a(j, i);
}

}  // namespace

template <class T>
void Arithmetic<T>::gemm(char op_a, char op_b, T alpha, Array<T> a, Array<T> b, T beta,
                         Array<T> c) {
  const int k = op_a == 'N' ? a.cols : a.rows;
  for_type<T>(sgemm_, dgemm_, cgemm_, zgemm_)(&op_a, &op_b, &c.rows, &c.cols, &k, &alpha, a.data,
                                              &a.ld, b.data, &b.ld, &beta, c.data, &c.ld);
}

template <class T>
void Arithmetic<T>::syrk(char uplo, char op, T alpha, Array<T> a, T beta, Array<T> c) {
  const int k = op == 'N' ? a.cols : a.rows;
  for_type<T>(ssyrk_, dsyrk_, csyrk_, zsyrk_)(&uplo, &op, &c.rows, &k, &alpha, a.data, &a.ld, &beta,
                                              c.data, &c.ld);
}

template <class T>
void Arithmetic<T>::herk(char uplo, char op, Real<T> alpha, Array<T> a, Real<T> beta, Array<T> c) {
  const int k = op == 'N' ? a.cols : a.rows;
  for_type<T>(ssyrk_, dsyrk_, cherk_, zherk_)(&uplo, &op, &c.rows, &k, &alpha, a.data, &a.ld, &beta,
                                              c.data, &c.ld);
}

template <class T>
void Arithmetic<T>::trsm(char side, char uplo, char op, char diag, T alpha, Array<T> a,
                         Array<T> b) {
  for_type<T>(strsm_, dtrsm_, ctrsm_, ztrsm_)(&side, &uplo, &op, &diag, &b.rows, &b.cols, &alpha,
                                              a.data, &a.ld, b.data, &b.ld);
}

template <class T>
void Arithmetic<T>::geam(char op_a, char op_b, T alpha, Array<T> a, T beta, Array<T> b,
                         Array<T> c) {
  for (int j = 0; j < c.cols; ++j) {
    for (int i = 0; i < c.rows; ++i) {
      c(i, j) = (alpha == T(0) ? alpha : alpha * entry(op_a, a, i, j)) +
                (beta == T(0) ? beta : beta * entry(op_b, b, i, j));
    }
  }
}

template <class T>
int Arithmetic<T>::potrf(char uplo, Array<T> a) {
  if (a.rows == 1) {
    const Real<T> pivot = std::real(a(0, 0));
    if (pivot <= 0) return 1;
    a(0, 0) = std::sqrt(pivot);
    return 0;
  }
  const int first = a.rows / 2;
  const int rest = a.rows - first;
  const Array<T> leading = a.block(0, 0, first, first);
  const Array<T> trailing = a.block(first, first, rest, rest);
  if (const int info = potrf(uplo, leading); info != 0) return info;
  const bool lower = uplo == 'L';
  const Array<T> panel = lower ? a.block(first, 0, rest, first) : a.block(0, first, first, rest);
  trsm(lower ? 'R' : 'L', uplo, 'C', 'N', 1, leading, panel);
  herk(uplo, lower ? 'N' : 'C', -1, panel, 1, trailing);
  const int info = potrf(uplo, trailing);
  return info == 0 ? 0 : first + info;
}

template <class T>
void Arithmetic<T>::potrs(char uplo, Array<T> a, Array<T> b) {
  trsm('L', uplo, uplo == 'L' ? 'N' : 'C', 'N', 1, a, b);
  trsm('L', uplo, uplo == 'L' ? 'C' : 'N', 'N', 1, a, b);
}

template <class T>
int Arithmetic<T>::getrf(Array<T> a, std::int64_t* pivots) {
  std::vector<int> narrow(std::min(a.rows, a.cols));
  int info = 0;
  for_type<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&a.rows, &a.cols, a.data, &a.ld, narrow.data(),
                                                  &info);
  std::copy(narrow.begin(), narrow.end(), pivots);
  return info;
}

template <class T>
void Arithmetic<T>::getrs(char op, Array<T> a, const std::int64_t* pivots, Array<T> b) {
  const std::vector<int> narrow(pivots, pivots + a.rows);
  int info = 0;
  for_type<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_)(&op, &a.rows, &b.cols, a.data, &a.ld,
                                                  narrow.data(), b.data, &b.ld, &info);
}

template <class T>
void Arithmetic<T>::geqrf(Array<T> a, T* tau) {
  const int size = 64 * a.cols;
  std::vector<T> work(size);
  int info = 0;
  for_type<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&a.rows, &a.cols, a.data, &a.ld, tau, work.data(),
                                                  &size, &info);
}

void ormqr(char side, char op, Array<double> a, const double* tau, Array<double> c) {
  const int size = std::max(c.rows, c.cols);
  std::vector<double> work(size);
  int info = 0;
  dormqr_(&side, &op, &c.rows, &c.cols, &a.cols, a.data, &a.ld, tau, c.data, &c.ld, work.data(),
          &size, &info);
}

template struct Arithmetic<float>;
template struct Arithmetic<double>;
template struct Arithmetic<std::complex<float>>;
template struct Arithmetic<std::complex<double>>;

}  // namespace cuda_double
