#pragma once

#include <type_traits>

#include "blas/number.hpp"

namespace tesela::blas {

/// The product of some extents, without overflow.
constexpr double volume(auto... extents) { return (1.0 * ... * static_cast<double>(extents)); }

/// Whether a matrix mirrors its triangle as it is or conjugated.
enum class Symmetry : char { symmetric, hermitian };

/// Entries of a column-major array. `rows`, `cols` and all indices are as seen after the
/// transposition.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  bool transposed = false;
  bool conjugated = false;  ///< never set for a real type

  template <class Const>
  requires std::is_same_v<Const, const T> TESELA_HOST_DEVICE operator View<Const>() const {
    return {data, rows, cols, ld, transposed, conjugated};
  }

  [[nodiscard]] TESELA_HOST_DEVICE bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] TESELA_HOST_DEVICE Index row_stride() const { return transposed ? ld : 1; }
  [[nodiscard]] TESELA_HOST_DEVICE Index col_stride() const { return transposed ? 1 : ld; }
  [[nodiscard]] TESELA_HOST_DEVICE T* address(Index i, Index j) const {
    return data + i * row_stride() + j * col_stride();
  }

  [[nodiscard]] TESELA_HOST_DEVICE Number<T> get(Index i, Index j) const {
    Number<T> x = *reinterpret_cast<const Number<T>*>(
        address(i, j));  // const would keep GCC from vectorising
    return conjugated ? blas::conjugate(x) : x;
  }
  TESELA_HOST_DEVICE void set(Index i, Index j, Number<T> x) const {
    *reinterpret_cast<Number<T>*>(address(i, j)) = conjugated ? blas::conjugate(x) : x;
  }

  [[nodiscard]] TESELA_HOST_DEVICE View block(Index i, Index j, Index height, Index width) const {
    return {address(i, j), height, width, ld, transposed, conjugated};
  }
  [[nodiscard]] TESELA_HOST_DEVICE View transpose() const {
    return {data, cols, rows, ld, !transposed, conjugated};
  }
  [[nodiscard]] TESELA_HOST_DEVICE View conjugate() const {
    return {data, rows, cols, ld, transposed, is_complex<T> && !conjugated};
  }
  [[nodiscard]] TESELA_HOST_DEVICE View adjoint() const { return transpose().conjugate(); }
  [[nodiscard]] TESELA_HOST_DEVICE View mirror(Symmetry symmetry) const {
    return symmetry == Symmetry::hermitian ? adjoint() : transpose();
  }
  /// As a row.
  [[nodiscard]] TESELA_HOST_DEVICE View diagonal() const {
    return {data, 1, rows < cols ? rows : cols, ld + 1, false, conjugated};
  }
  /// The same entries as they lie in memory.
  [[nodiscard]] TESELA_HOST_DEVICE View stored() const {
    return {data, transposed ? cols : rows, transposed ? rows : cols, ld};
  }
};

/// A view that is only read. It takes no part in deducing `T`, so a `View<T>` converts.
template <class T>
using ConstView = View<const std::type_identity_t<T>>;

}  // namespace tesela::blas
