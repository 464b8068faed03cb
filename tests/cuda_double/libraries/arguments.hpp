#pragma once

// The argument checks that cuBLAS and cuSOLVER share.

#include <algorithm>
#include <climits>
#include <cstring>

#include <cublas_v2.h>

#include "tests/cuda_double/core/call.hpp"
#include "tests/cuda_double/core/handles.hpp"
#include "tests/cuda_double/libraries/arithmetic.hpp"

namespace cuda_double {

inline char letter(cublasOperation_t op) {
  require(op == CUBLAS_OP_N || op == CUBLAS_OP_T || op == CUBLAS_OP_C,
          "the operation is N, T or C: there is no conjugation without transposition");
  return op == CUBLAS_OP_N ? 'N' : op == CUBLAS_OP_T ? 'T' : 'C';
}

inline char letter(cublasFillMode_t uplo) {
  require(uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER,
          "uplo is lower or upper");
  return uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

inline char letter(cublasSideMode_t side) {
  require(side == CUBLAS_SIDE_LEFT || side == CUBLAS_SIDE_RIGHT, "side is left or right");
  return side == CUBLAS_SIDE_LEFT ? 'L' : 'R';
}

inline char letter(cublasDiagType_t diag) {
  require(diag == CUBLAS_DIAG_UNIT || diag == CUBLAS_DIAG_NON_UNIT, "diag is unit or non-unit");
  return diag == CUBLAS_DIAG_UNIT ? 'U' : 'N';
}

/// A matrix argument whose shape after `op` is `rows` by `cols`.
struct Matrix {
  const char* name;
  const void* data;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t ld;
  cublasOperation_t op = CUBLAS_OP_N;

  [[nodiscard]] std::int64_t stored_rows() const { return op == CUBLAS_OP_N ? rows : cols; }
  [[nodiscard]] std::int64_t stored_cols() const { return op == CUBLAS_OP_N ? cols : rows; }

  void require_shape() const {
    require(rows >= 0 && cols >= 0, name, " has a negative size");
    require(ld >= std::max<std::int64_t>(1, stored_rows()), "the leading dimension of ", name,
            " is ", ld, ", less than max(1, ", stored_rows(), ")");
    require(ld <= INT_MAX && stored_cols() <= INT_MAX, name, " is too large for the double");
  }
};

/// Gathers the arguments of one library call and queues its work.
class Launch {
public:
  Launch(Kind kind, void* handle) : handle_(current_handle(kind, handle)) {}

  template <class T>
  Array<T> read(const Matrix& matrix) {
    return array<T>(matrix, false);
  }
  template <class T>
  const T* read(const char* name, const void* vector, std::int64_t size) {
    return read<T>({name, vector, size, 1, size}).data;
  }
  template <class T>
  Array<T> write(const Matrix& matrix) {
    return array<T>(matrix, true);
  }
  template <class T>
  T* write(const char* name, T* vector, std::int64_t size) {
    return write<T>({name, vector, size, 1, size}).data;
  }

  /// Device memory that the call leaves full of poison.
  void scratch(const Region& region) {
    constexpr std::size_t as_cuda_malloc = 256;  // no smaller alignment is promised to do
    scratch_ = use("the device workspace", region, as_cuda_malloc, true);
    scratch_size_ = region.width;
  }

  template <class Body>
  void queue(Body body) {
    auto work = [body, scratch = scratch_, size = scratch_size_] {
      if (scratch) std::memset(scratch, poison, size);
      body();
    };
    enqueue(launch_stream(handle_.stream), work, std::move(operands_));
  }

  [[nodiscard]] const Handle& handle() const { return handle_; }

private:
  struct Use {
    const char* name;
    Region region;
    bool written;
  };

  template <class T>
  Array<T> array(const Matrix& matrix, bool written) {
    matrix.require_shape();
    const int rows = static_cast<int>(matrix.stored_rows());
    const int cols = static_cast<int>(matrix.stored_cols());
    const Region region{matrix.data, rows * sizeof(T), static_cast<std::size_t>(cols),
                        matrix.ld * sizeof(T)};
    // cuComplex and cuDoubleComplex are aligned to their whole size, unlike std::complex.
    return {reinterpret_cast<T*>(use(matrix.name, region, sizeof(T), written)), rows, cols,
            static_cast<int>(matrix.ld)};
  }

  std::byte* use(const char* name, const Region& region, std::size_t alignment, bool written) {
    std::byte* bytes = operands_.on_device(name, region, alignment);
    for (const Use& other : uses_) {
      require(!(written || other.written) || !overlap(region, other.region), name, " overlaps ",
              other.name);
    }
    uses_.push_back({name, region, written});
    return bytes;
  }

  const Handle& handle_;
  Operands operands_;
  std::vector<Use> uses_;
  std::byte* scratch_ = nullptr;
  std::size_t scratch_size_ = 0;
};

inline void set_stream(Kind kind, void* handle, cudaStream_t stream) {
  Handle& state = current_handle(kind, handle);
  launch_stream(stream);
  state.stream = stream;
}

}  // namespace cuda_double
