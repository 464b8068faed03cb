#pragma once

// The numbers behind the doubled libraries. They come from a private OpenBLAS, which shares no
// code with Tesela's own kernels. Flags are BLAS's letters.

#include <complex>
#include <cstdint>

namespace cuda_double {

template <class T>
struct Array {
  T* data;
  int rows;
  int cols;
  int ld;

  T& operator()(int i, int j) const { return data[i + std::int64_t{j} * ld]; }
  [[nodiscard]] Array block(int i, int j, int height, int width) const {
    return {&(*this)(i, j), height, width, ld};
  }
};

template <class T>
using Real = decltype(std::real(T()));

template <class T>
constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

template <class T>
struct Arithmetic {
  static void gemm(char op_a, char op_b, T alpha, Array<T> a, Array<T> b, T beta, Array<T> c);
  static void syrk(char uplo, char op, T alpha, Array<T> a, T beta, Array<T> c);
  static void herk(char uplo, char op, Real<T> alpha, Array<T> a, Real<T> beta, Array<T> c);
  static void trsm(char side, char uplo, char op, char diag, T alpha, Array<T> a, Array<T> b);
  /// An operand whose factor is 0 is not read.
  static void geam(char op_a, char op_b, T alpha, Array<T> a, T beta, Array<T> b, Array<T> c);

  /// Returns `info`. Unlike LAPACK, it takes a NaN pivot for a good one.
  static int potrf(char uplo, Array<T> a);
  static void potrs(char uplo, Array<T> a, Array<T> b);
  /// Returns `info`.
  static int getrf(Array<T> a, std::int64_t* pivots);
  static void getrs(char op, Array<T> a, const std::int64_t* pivots, Array<T> b);
  static void geqrf(Array<T> a, T* tau);
};

/// With a reflector in each column of `a`.
void ormqr(char side, char op, Array<double> a, const double* tau, Array<double> c);

}  // namespace cuda_double
