// cuBLAS's 64-bit interface, with scalars on the host.

#include <bit>
#include <list>
#include <vector>

#include "tests/cuda_double/libraries/arguments.hpp"

using namespace cuda_double;

namespace {

/// Scalars are read during the call, so the caller's may go out of scope.
template <class T>
T scalar(const char* name, const void* pointer) {
  require_host(name, pointer);
  T value;
  std::memcpy(static_cast<void*>(&value), pointer, sizeof value);
  return value;
}

template <class Body>
cublasStatus_t routine(const char* function, cublasHandle_t handle, Body body) {
  return library_call(function, CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    Launch launch(Kind::cublas, handle);
    body(launch);
  });
}

template <class T>
cublasStatus_t gemm(const char* function, cublasHandle_t handle, const void* alpha, const Matrix& a,
                    const Matrix& b, const void* beta, const Matrix& c) {
  return routine(function, handle, [&](Launch& launch) {
    launch.queue(std::bind_front(Arithmetic<T>::gemm, letter(a.op), letter(b.op),
                                 scalar<T>("alpha", alpha), launch.read<T>(a), launch.read<T>(b),
                                 scalar<T>("beta", beta), launch.write<T>(c)));
  });
}

/// syrk or herk. For complex data each refuses the other's transposition.
template <class T, class Factor>
cublasStatus_t rank_update(const char* function, cublasHandle_t handle,
                           void (*update)(char, char, Factor, Array<T>, Factor, Array<T>),
                           cublasFillMode_t uplo, const void* alpha, const Matrix& a,
                           const void* beta, const Matrix& c) {
  return routine(function, handle, [&](Launch& launch) {
    const char refused = is_complex<Factor> ? 'C' : 'T';
    require(!is_complex<T> || letter(a.op) != refused, "the operation cannot be ", refused);
    launch.queue(std::bind_front(update, letter(uplo), letter(a.op), scalar<Factor>("alpha", alpha),
                                 launch.read<T>(a), scalar<Factor>("beta", beta),
                                 launch.write<T>(c)));
  });
}

template <class T>
cublasStatus_t trsm(const char* function, cublasHandle_t handle, cublasSideMode_t side,
                    cublasFillMode_t uplo, cublasDiagType_t diag, const void* alpha,
                    const Matrix& a, const Matrix& b) {
  return routine(function, handle, [&](Launch& launch) {
    launch.queue(std::bind_front(Arithmetic<T>::trsm, letter(side), letter(uplo), letter(a.op),
                                 letter(diag), scalar<T>("alpha", alpha), launch.read<T>(a),
                                 launch.write<T>(b)));
  });
}

template <class T>
cublasStatus_t geam(const char* function, cublasHandle_t handle, const void* alpha, const Matrix& a,
                    const void* beta, const Matrix& b, const Matrix& c) {
  return routine(function, handle, [&](Launch& launch) {
    const Array<T> sum = launch.write<T>(c);
    const auto term = [&](T factor, const Matrix& matrix) {
      matrix.require_shape();
      if (matrix.data != c.data) return factor == T(0) ? Array<T>{} : launch.read<T>(matrix);
      require(matrix.op == CUBLAS_OP_N && matrix.ld == c.ld, matrix.name,
              " may be C only when it is not transposed and has C's leading dimension");
      return sum;
    };
    const T a_factor = scalar<T>("alpha", alpha);
    const T b_factor = scalar<T>("beta", beta);
    launch.queue(std::bind_front(Arithmetic<T>::geam, letter(a.op), letter(b.op), a_factor,
                                 term(a_factor, a), b_factor, term(b_factor, b), sum));
  });
}

float from_bits(std::uint32_t bits) { return std::bit_cast<float>(bits); }

/// What a tensor core sees of an entry: bfloat16 as it is, and a float cut to TF32's 11 bits.
/// Nothing promises that it is rounded.
float as_operand(std::uint16_t x) { return from_bits(std::uint32_t{x} << 16U); }
float as_operand(float x) { return from_bits(std::bit_cast<std::uint32_t>(x) & 0xffffe000U); }
std::complex<float> as_operand(std::complex<float> z) {
  return {as_operand(z.real()), as_operand(z.imag())};
}

template <class Stored, class T>
cublasStatus_t tensor_gemm(const char* function, cublasHandle_t handle, const void* alpha,
                           const Matrix& a, const Matrix& b, const void* beta, const Matrix& c) {
  const auto multiply = [](char op_a, char op_b, T factor, Array<Stored> left, Array<Stored> right,
                           T old_factor, Array<T> result) {
    std::list<std::vector<T>> copies;
    const auto seen = [&](Array<Stored> x) {
      std::vector<T>& entries = copies.emplace_back();
      for (int j = 0; j < x.cols; ++j) {
        for (int i = 0; i < x.rows; ++i) entries.push_back(as_operand(x(i, j)));
      }
      return Array<T>{entries.data(), x.rows, x.cols, std::max(x.rows, 1)};
    };
    Arithmetic<T>::gemm(op_a, op_b, factor, seen(left), seen(right), old_factor, result);
  };
  return routine(function, handle, [&](Launch& launch) {
    launch.queue(std::bind_front(multiply, letter(a.op), letter(b.op), scalar<T>("alpha", alpha),
                                 launch.read<Stored>(a), launch.read<Stored>(b),
                                 scalar<T>("beta", beta), launch.write<T>(c)));
  });
}

}  // namespace

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t transa,
                               cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                               const void* alpha, const void* A, cudaDataType Atype, int64_t lda,
                               const void* B, cudaDataType Btype, int64_t ldb, const void* beta,
                               void* C, cudaDataType Ctype, int64_t ldc,
                               cublasComputeType_t computeType, cublasGemmAlgo_t /*algo*/) {
  const bool tf32 = computeType == CUBLAS_COMPUTE_32F_FAST_TF32 && Atype == Ctype;
  const bool bfloat16 = computeType == CUBLAS_COMPUTE_32F && Atype == CUDA_R_16BF;
  const auto product = Atype != Btype                    ? nullptr
                       : bfloat16 && Ctype == CUDA_R_32F ? tensor_gemm<std::uint16_t, float>
                       : tf32 && Ctype == CUDA_R_32F     ? tensor_gemm<float, float>
                       : tf32 && Ctype == CUDA_C_32F
                           ? tensor_gemm<std::complex<float>, std::complex<float>>
                           : nullptr;
  if (product == nullptr) violation("cublasGemmEx_64: the double has no product of these types");
  return product(__func__, handle, alpha, {"A", A, m, k, lda, transa}, {"B", B, k, n, ldb, transb},
                 beta, {"C", C, m, n, ldc});
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return library_call(__func__, CUBLAS_STATUS_ALLOC_FAILED,
                      [&] { *handle = static_cast<cublasHandle_t>(create_handle(Kind::cublas)); });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return library_call(__func__, CUBLAS_STATUS_NOT_INITIALIZED, [&] {
    synchronize_device(current_handle(Kind::cublas, handle).device);
    destroy_handle(Kind::cublas, handle);
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t streamId) {
  return library_call(__func__, CUBLAS_STATUS_NOT_INITIALIZED,
                      [&] { set_stream(Kind::cublas, handle, streamId); });
}

// `Vendor` is the type in cuBLAS's signatures and `T` the standard one with the same bytes.
#define RANK_UPDATE(name, update, Vendor, VendorFactor)                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,    \
                      int64_t n, int64_t k, const VendorFactor* alpha, const Vendor* A,         \
                      int64_t lda, const VendorFactor* beta, Vendor* C, int64_t ldc) {          \
    return rank_update(__func__, handle, update, uplo, alpha, {"A", A, n, k, lda, trans}, beta, \
                       {"C", C, n, n, ldc});                                                    \
  }

#define ROUTINES(X, Vendor, T)                                                                    \
  cublasStatus_t cublas##X##gemm_v2_64(                                                           \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m,       \
      int64_t n, int64_t k, const Vendor* alpha, const Vendor* A, int64_t lda, const Vendor* B,   \
      int64_t ldb, const Vendor* beta, Vendor* C, int64_t ldc) {                                  \
    return gemm<T>(__func__, handle, alpha, {"A", A, m, k, lda, transa},                          \
                   {"B", B, k, n, ldb, transb}, beta, {"C", C, m, n, ldc});                       \
  }                                                                                               \
  cublasStatus_t cublas##X##trsm_v2_64(                                                           \
      cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,                        \
      cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n, const Vendor* alpha,  \
      const Vendor* A, int64_t lda, Vendor* B, int64_t ldb) {                                     \
    const int64_t order = side == CUBLAS_SIDE_LEFT ? m : n;                                       \
    return trsm<T>(__func__, handle, side, uplo, diag, alpha, {"A", A, order, order, lda, trans}, \
                   {"B", B, m, n, ldb});                                                          \
  }                                                                                               \
  cublasStatus_t cublas##X##geam_64(                                                              \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m,       \
      int64_t n, const Vendor* alpha, const Vendor* A, int64_t lda, const Vendor* beta,           \
      const Vendor* B, int64_t ldb, Vendor* C, int64_t ldc) {                                     \
    return geam<T>(__func__, handle, alpha, {"A", A, m, n, lda, transa}, beta,                    \
                   {"B", B, m, n, ldb, transb}, {"C", C, m, n, ldc});                             \
  }                                                                                               \
  RANK_UPDATE(cublas##X##syrk_v2_64, Arithmetic<T>::syrk, Vendor, Vendor)

// NOLINTBEGIN(readability-non-const-parameter): the signatures are cuBLAS's
ROUTINES(S, float, float)
ROUTINES(D, double, double)
ROUTINES(C, cuComplex, std::complex<float>)
ROUTINES(Z, cuDoubleComplex, std::complex<double>)
RANK_UPDATE(cublasCherk_v2_64, Arithmetic<std::complex<float>>::herk, cuComplex, float)
RANK_UPDATE(cublasZherk_v2_64, Arithmetic<std::complex<double>>::herk, cuDoubleComplex, double)
// NOLINTEND(readability-non-const-parameter)
