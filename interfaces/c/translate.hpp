#pragma once

// From the C API's arguments to those of C++.

#include <tesela/matrix.hpp>

#include "interfaces/c/types.hpp"

namespace tesela::c {

// These throw for a letter that names no such option.
Side side_named(char letter);
Uplo uplo_named(char letter);
Diag diag_named(char letter);
Op op_named(char letter);
Norm norm_named(char letter);
Direction direction_named(char letter);

/// Throws unless the entries of `a` have the type that the letter names.
void require_type(const tesela_matrix& a, char type);

template <class T>
Matrix<T> matrix(const tesela_matrix& a) {
  require_type(a, type_letter<T>);
  T* const data = static_cast<T*>(const_cast<void*>(a.data));
  Matrix<T> view = a.on_device ? Matrix<T>::on_device(data, a.rows, a.cols, a.ld, a.stream)
                               : Matrix<T>::on_host(data, a.rows, a.cols, a.ld);
  if (a.conjugated) view = view.adjoint();
  return a.transposed == a.conjugated ? view : view.transpose();
}

template <class T>
T scalar(tesela_scalar value) {
  if constexpr (is_complex<T>) {
    return T(static_cast<Real<T>>(value.real), static_cast<Real<T>>(value.imaginary));
  } else {
    if (value.imaginary != 0) throw Error("a scalar is complex, but the matrices are real");
    return static_cast<T>(value.real);
  }
}

}  // namespace tesela::c
