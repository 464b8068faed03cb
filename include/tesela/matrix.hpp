#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <tesela/grid.hpp>
#include <tesela/machine.hpp>
#include <tesela/types.hpp>

namespace tesela {

/// A cudaStream_t. Null is the default stream.
using Stream = void*;

/// A matrix without its scalar type: a column-major array, and a window on it.
struct TESELA_API Layout {
  static constexpr int host = -1;

  std::byte* data = nullptr;  ///< the whole array, or this rank's share of it
  Index ld = 1;
  std::size_t element_size = 0;
  int device = host;
  Stream stream = nullptr;
  std::shared_ptr<void> memory;                      ///< set when Tesela allocated the array
  std::shared_ptr<const Distribution> distribution;  ///< set when distributed or unallocated

  Index row = 0;  ///< the window, as stored
  Index col = 0;
  Index rows = 0;
  Index cols = 0;
  bool transposed = false;
  bool conjugated = false;

  static Layout allocate(Index rows, Index cols, std::size_t element_size);
  static Layout on_host(const void* data, Index rows, Index cols, Index ld,
                        std::size_t element_size);
  static Layout on_device(const void* data, Index rows, Index cols, Index ld,
                          std::size_t element_size, Stream stream);
  static Layout unallocated(const Grid& grid, Index rows, Index cols, TileShape block,
                            std::size_t element_size);
  static Layout distribute(const Grid& grid, Index rows, Index cols, TileShape block,
                           std::size_t element_size);
  static Layout on_grid(const Grid& grid, const void* local, Index rows, Index cols, Index ld,
                        TileShape block, std::size_t element_size);

  /// A new array of zeros where this one is: on the host, on its GPU or on its grid.
  [[nodiscard]] Layout similar(Index height, Index width, std::size_t size) const;
  [[nodiscard]] Layout block(Index first_row, Index first_col, Index height, Index width) const;
  /// The address of an entry. Throws unless it is in this process's host memory.
  [[nodiscard]] std::byte* entry(Index i, Index j) const;
};

/// A handle on a matrix. Copies and views share the entries, like pointers; `T` is const for
/// entries that Tesela may only read. Each call cuts the matrix into the tiles that suit it.
template <class T>
class Matrix {
public:
  Matrix() : Matrix(0, 0) {}
  /// Owns host memory, set to zero.
  Matrix(Index rows, Index cols) : Matrix(Layout::allocate(rows, cols, sizeof(T))) {}
  /// Owns this rank's share of a block-cyclic matrix, set to zero. Collective. Tesela chooses the
  /// block unless it is given.
  Matrix(const Grid& grid, Index rows, Index cols, TileShape block = {})
      : Matrix(Layout::distribute(grid, rows, cols, block, sizeof(T))) {}

  /// Views a column-major array in host memory.
  static Matrix on_host(T* data, Index rows, Index cols, Index ld) {
    return Matrix(Layout::on_host(data, rows, cols, ld, sizeof(T)));
  }
  /// Views a column-major array in GPU memory. Calls run after the work queued on `stream`.
  static Matrix on_device(T* data, Index rows, Index cols, Index ld, Stream stream = nullptr) {
    return Matrix(Layout::on_device(data, rows, cols, ld, sizeof(T), stream));
  }
  /// Views this rank's share of a block-cyclic matrix in ScaLAPACK's layout. Collective.
  static Matrix on_grid(const Grid& grid, T* local, Index rows, Index cols, Index ld,
                        TileShape block) {
    return Matrix(Layout::on_grid(grid, local, rows, cols, ld, block, sizeof(T)));
  }
  /// Has a shape and no entries, for recording a graph.
  static Matrix unallocated(Index rows, Index cols, const Grid& grid = {}, TileShape block = {}) {
    return Matrix(Layout::unallocated(grid, rows, cols, block, sizeof(T)));
  }

  template <class Mutable>
  requires std::is_same_v<const Mutable, T> Matrix(const Matrix<Mutable>& other)
      : layout_(other.layout()) {}

  [[nodiscard]] Index rows() const { return layout_.transposed ? layout_.cols : layout_.rows; }
  [[nodiscard]] Index cols() const { return layout_.transposed ? layout_.rows : layout_.cols; }

  /// A new matrix of zeros where this one is: on the host, on its GPU or on its grid.
  template <class Entry = std::remove_const_t<T>>
  [[nodiscard]] Matrix<Entry> similar(Index rows, Index cols) const {
    return Matrix<Entry>(layout_.similar(rows, cols, sizeof(Entry)));
  }

  /// A view of `rows` x `cols` entries from (`row`, `col`), counted from 0.
  [[nodiscard]] Matrix block(Index row, Index col, Index rows, Index cols) const {
    return Matrix(layout_.block(row, col, rows, cols));
  }
  [[nodiscard]] Matrix transpose() const {
    Matrix view = *this;
    view.layout_.transposed = !layout_.transposed;
    return view;
  }
  /// The conjugate transpose, as a view.
  [[nodiscard]] Matrix adjoint() const {
    Matrix view = transpose();
    view.layout_.conjugated = is_complex<T> && !layout_.conjugated;
    return view;
  }

  /// An entry in this process's host memory. Throws for any other, and through a conjugating view.
  T& operator()(Index i, Index j) const { return *reinterpret_cast<T*>(layout_.entry(i, j)); }

  /// The array under the view, or this rank's share of it, and its leading dimension.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(layout_.data); }
  [[nodiscard]] Index ld() const { return layout_.ld; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

private:
  template <class>
  friend class Matrix;

  explicit Matrix(Layout layout) : layout_(std::move(layout)) {}

  Layout layout_;
};

/// An operand that is only read. It takes no part in deducing `T`, so a `Matrix<T>` converts.
template <class T>
using Input = Matrix<const std::type_identity_t<T>>;

/// An operand that is written. The constraint on `T` stands here, since compilers of different ages
/// give a constrained function different symbols.
template <Scalar T>
using Writable = Matrix<T>;

/// A scalar argument. It takes no part in deducing `T`, so a literal converts.
template <class T>
using Value = std::type_identity_t<T>;

}  // namespace tesela
