#pragma once

// The ways in to Tesela, under one set of signatures, so that a test is written once for all.

#include <vector>

#include <tesela/tesela.hpp>

namespace tesela::test {

/// A routine that the interface lacks is null. Each returns LAPACK's `info` if it has one, and
/// throws `Error` if the call is refused. Operands are neither transposed nor conjugated.
template <class T>
struct Interface {
  using In = const Input<T>&;
  using Out = const Matrix<T>&;
  using Pivots = const Matrix<Index>&;

  const char* name = "";
  bool takes_device_arrays = false;
  bool needs_whole_blocks = false;  ///< a matrix to factor starts at the corner of one
  void (*gemm)(T alpha, In a, In b, T beta, Out c) = nullptr;
  /// B = alpha A^-1 B
  void (*trsm)(Uplo uplo, T alpha, In a, Out b) = nullptr;
  Index (*potrf)(Uplo uplo, Out a) = nullptr;
  Index (*posv)(Uplo uplo, Out a, Out b) = nullptr;
  Index (*getrf)(Out a, Pivots pivots) = nullptr;
  Index (*gesv)(Out a, Pivots pivots, Out b) = nullptr;
  void (*geqrf)(Out a, Out tau) = nullptr;
  Index (*gels)(Out a, Out b) = nullptr;
  double (*lange)(Norm norm, In a) = nullptr;
  Index (*refined_posv)(Uplo uplo, Out a, In b, Out x) = nullptr;
  Index (*refined_gesv)(Out a, Pivots pivots, In b, Out x) = nullptr;
  void (*solve)(In a, In b, Out x) = nullptr;
  /// Returns whether it converged.
  bool (*cg)(const SparseMatrix<Real<T>>& a, const Real<T>* b, Real<T>* x,
             double tolerance) = nullptr;
};

template <class T>
Interface<T> blocking_cpp();
/// Each call is followed by another on its result before it is waited for.
template <class T>
Interface<T> asynchronous_cpp();
template <class T>
Interface<T> c_api();

/// Needs the drop-in library.
template <class T>
Interface<T> fortran();

/// Those on which a test program runs the edge cases. Each program defines this.
std::vector<Interface<double>> interfaces();

/// The first entry of a view on one process's array.
template <class T>
T* corner(const Matrix<T>& a) {
  return a.data() + a.layout().row + a.layout().col * a.ld();
}

}  // namespace tesela::test
