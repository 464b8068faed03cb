// cuSOLVER's dense X interface.

#include <cmath>
#include <limits>

#include <cusolverDn.h>

#include "tests/cuda_double/libraries/arguments.hpp"

using namespace cuda_double;

namespace {

/// What every routine is given. All its data types must be the same.
struct Context {
  const char* function;
  cusolverDnHandle_t handle;
  cusolverDnParams_t params;
  std::initializer_list<cudaDataType> types;
};

/// Calls `body` with a launch and a value of the scalar type.
template <class Body>
cusolverStatus_t routine(const Context& context, const Matrix& a, Body body) {
  return library_call(context.function, CUSOLVER_STATUS_INTERNAL_ERROR, [&] {
    Launch launch(Kind::cusolver, context.handle);
    if (context.params) find_handle(Kind::cusolver_params, context.params);
    a.require_shape();
    require(a.rows > 0 && a.cols > 0, "A is empty");
    const cudaDataType type = *context.types.begin();
    for (const cudaDataType other : context.types) require(other == type, "the data types differ");
    switch (type) {
      case CUDA_R_32F:
        body(launch, 0.0F);
        break;
      case CUDA_R_64F:
        body(launch, 0.0);
        break;
      case CUDA_C_32F:
        body(launch, std::complex<float>());
        break;
      case CUDA_C_64F:
        body(launch, std::complex<double>());
        break;
      default:
        violation("the data type is not supported");
    }
  });
}

/// The double's own sizes. Both grow with the matrix, so one kept from a smaller call is refused.
/// As documented, getrf's default algorithm takes as much again as the matrix.
struct WorkspaceSizes {
  std::size_t device;
  std::size_t host;

  WorkspaceSizes(const Context& context, const Matrix& a, std::size_t entry_size)
      : device(4 * (a.rows + a.cols) * entry_size), host(64 + a.cols) {
    const bool lean =
        context.params != nullptr && find_handle(Kind::cusolver_params, context.params).lean_getrf;
    if (std::string_view(context.function).starts_with("cusolverDnXgetrf") && !lean)
      device += a.rows * a.cols * entry_size;
  }
};

cusolverStatus_t buffer_size(const Context& context, const Matrix& a, size_t* on_device,
                             size_t* on_host) {
  return routine(context, a, [&]<class T>(Launch& /*launch*/, T /*type*/) {
    require_host("workspaceInBytesOnDevice", on_device);
    require_host("workspaceInBytesOnHost", on_host);
    const WorkspaceSizes sizes(context, a, sizeof(T));
    *on_device = sizes.device;
    *on_host = sizes.host;
  });
}

struct Workspaces {
  Region device;
  Region host;
};

/// Queues `factor(A)`, which returns `info`. Like CUDA 12.0 it does not always store that: here,
/// never a 0. The host workspace is marked now and must still be so when the stream gets there.
template <class T, class Factor>
void queue_factorization(const Context& context, Launch& launch, const Matrix& a,
                         const Workspaces& given, int* info, Factor factor) {
  constexpr char mark = 0x5a;
  const WorkspaceSizes needed(context, a, sizeof(T));
  require(given.device.width >= needed.device && given.host.width >= needed.host,
          "a workspace is smaller than _bufferSize asks for");
  launch.scratch(given.device);
  require_host("the host workspace", given.host.start);
  auto* host = static_cast<char*>(const_cast<void*>(given.host.start));
  std::fill_n(host, needed.host, mark);
  launch.queue([=, matrix = launch.write<T>(a), result = launch.write("info", info, 1)] {
    require(std::all_of(host, host + needed.host, [](char byte) { return byte == mark; }),
            "the host workspace must outlive the stream's work, but it was freed or reused");
    if (const int failed = factor(matrix)) *result = failed;
  });
}

/// Leaves NaN in the other triangle, as NVIDIA's batched form may, and from a failed pivot on, as
/// GPUs do.
template <class T>
int harsh_potrf(char uplo, Array<T> a) {
  for (int j = 0; j < a.cols; ++j)
    require(std::imag(a(j, j)) == 0, "A must be Hermitian, but its diagonal is not real");
  const int info = Arithmetic<T>::potrf(uplo, a);
  const int factored = info == 0 ? a.cols : info - 1;
  for (int j = 0; j < a.cols; ++j) {
    for (int i = 0; i < a.rows; ++i) {
      if ((uplo == 'L' ? i < j : i > j) || std::min(i, j) >= factored)
        a(i, j) = std::numeric_limits<Real<T>>::quiet_NaN();
    }
  }
  return info;
}

/// Nothing is promised of the search for a pivot among NaN, so it ends past the last row.
template <class T>
int harsh_getrf(int64_t* pivots, Array<T> a) {
  const int info = Arithmetic<T>::getrf(a, pivots);
  for (int j = 0; j < std::min(a.rows, a.cols); ++j) {
    if (std::isnan(std::abs(a(j, j)))) pivots[j] = a.rows + 1;
  }
  return info;
}

/// Queues `solve(A, B)`.
template <class T, class Solve>
void queue_solve(Launch& launch, const Matrix& a, const Matrix& b, int* info, Solve solve) {
  require(b.cols > 0, "B is empty");
  launch.queue([solve, factors = launch.read<T>(a), solution = launch.write<T>(b),
                result = launch.write("info", info, 1)] {
    solve(factors, solution);
    *result = 0;
  });
}

}  // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return library_call(__func__, CUSOLVER_STATUS_ALLOC_FAILED, [&] {
    *handle = static_cast<cusolverDnHandle_t>(create_handle(Kind::cusolver));
  });
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return library_call(__func__, CUSOLVER_STATUS_NOT_INITIALIZED, [&] {
    current_handle(Kind::cusolver, handle);
    destroy_handle(Kind::cusolver, handle);
  });
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId) {
  return library_call(__func__, CUSOLVER_STATUS_NOT_INITIALIZED,
                      [&] { set_stream(Kind::cusolver, handle, streamId); });
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params) {
  return library_call(__func__, CUSOLVER_STATUS_ALLOC_FAILED, [&] {
    *params = static_cast<cusolverDnParams_t>(create_handle(Kind::cusolver_params));
  });
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
  return library_call(__func__, CUSOLVER_STATUS_NOT_INITIALIZED,
                      [&] { destroy_handle(Kind::cusolver_params, params); });
}

cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t params, cusolverDnFunction_t function,
                                         cusolverAlgMode_t algo) {
  return library_call(__func__, CUSOLVER_STATUS_INVALID_VALUE, [&] {
    require(function == CUSOLVERDN_GETRF && algo <= CUSOLVER_ALG_1,
            "the double has only getrf's two algorithms");
    find_handle(Kind::cusolver_params, params).lean_getrf = algo == CUSOLVER_ALG_1;
  });
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             cublasFillMode_t /*uplo*/, int64_t n,
                                             cudaDataType dataTypeA, const void* A, int64_t lda,
                                             cudaDataType computeType,
                                             size_t* workspaceInBytesOnDevice,
                                             size_t* workspaceInBytesOnHost) {
  return buffer_size({__func__, handle, params, {dataTypeA, computeType}}, {"A", A, n, n, lda},
                     workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             int64_t m, int64_t n, cudaDataType dataTypeA,
                                             const void* A, int64_t lda, cudaDataType computeType,
                                             size_t* workspaceInBytesOnDevice,
                                             size_t* workspaceInBytesOnHost) {
  return buffer_size({__func__, handle, params, {dataTypeA, computeType}}, {"A", A, m, n, lda},
                     workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgeqrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             int64_t m, int64_t n, cudaDataType dataTypeA,
                                             const void* A, int64_t lda, cudaDataType dataTypeTau,
                                             const void* /*tau*/, cudaDataType computeType,
                                             size_t* workspaceInBytesOnDevice,
                                             size_t* workspaceInBytesOnHost) {
  return buffer_size({__func__, handle, params, {dataTypeA, dataTypeTau, computeType}},
                     {"A", A, m, n, lda}, workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, void* A,
                                  int64_t lda, cudaDataType computeType, void* bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void* bufferOnHost,
                                  size_t workspaceInBytesOnHost, int* info) {
  const Matrix a{"A", A, n, n, lda};
  const Workspaces workspaces{{bufferOnDevice, workspaceInBytesOnDevice},
                              {bufferOnHost, workspaceInBytesOnHost}};
  const Context context{__func__, handle, params, {dataTypeA, computeType}};
  const auto body = [&]<class T>(Launch& launch, T /*type*/) {
    queue_factorization<T>(context, launch, a, workspaces, info,
                           std::bind_front(harsh_potrf<T>, letter(uplo)));
  };
  return routine(context, a, body);
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                                  int64_t n, cudaDataType dataTypeA, void* A, int64_t lda,
                                  int64_t* ipiv, cudaDataType computeType, void* bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void* bufferOnHost,
                                  size_t workspaceInBytesOnHost, int* info) {
  const Matrix a{"A", A, m, n, lda};
  const Workspaces workspaces{{bufferOnDevice, workspaceInBytesOnDevice},
                              {bufferOnHost, workspaceInBytesOnHost}};
  const Context context{__func__, handle, params, {dataTypeA, computeType}};
  const auto body = [&]<class T>(Launch& launch, T /*type*/) {
    int64_t* pivots = launch.write("ipiv", ipiv, std::min(m, n));
    queue_factorization<T>(context, launch, a, workspaces, info,
                           std::bind_front(harsh_getrf<T>, pivots));
  };
  return routine(context, a, body);
}

cusolverStatus_t cusolverDnXgeqrf(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                                  int64_t n, cudaDataType dataTypeA, void* A, int64_t lda,
                                  cudaDataType dataTypeTau, void* tau, cudaDataType computeType,
                                  void* bufferOnDevice, size_t workspaceInBytesOnDevice,
                                  void* bufferOnHost, size_t workspaceInBytesOnHost, int* info) {
  const Matrix a{"A", A, m, n, lda};
  const Workspaces workspaces{{bufferOnDevice, workspaceInBytesOnDevice},
                              {bufferOnHost, workspaceInBytesOnHost}};
  const Context context{__func__, handle, params, {dataTypeA, dataTypeTau, computeType}};
  const auto body = [&]<class T>(Launch& launch, T /*type*/) {
    T* factors = launch.write("tau", static_cast<T*>(tau), std::min(m, n));
    queue_factorization<T>(context, launch, a, workspaces, info, [factors](Array<T> matrix) {
      Arithmetic<T>::geqrf(matrix, factors);
      return 0;
    });
  };
  return routine(context, a, body);
}

cusolverStatus_t cusolverDnXpotrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cublasFillMode_t uplo, int64_t n, int64_t nrhs,
                                  cudaDataType dataTypeA, const void* A, int64_t lda,
                                  cudaDataType dataTypeB, void* B, int64_t ldb, int* info) {
  const Matrix a{"A", A, n, n, lda};
  const auto body = [&]<class T>(Launch& launch, T /*type*/) {
    queue_solve<T>(launch, a, {"B", B, n, nrhs, ldb}, info,
                   std::bind_front(Arithmetic<T>::potrs, letter(uplo)));
  };
  return routine({__func__, handle, params, {dataTypeA, dataTypeB}}, a, body);
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cublasOperation_t trans, int64_t n, int64_t nrhs,
                                  cudaDataType dataTypeA, const void* A, int64_t lda,
                                  const int64_t* ipiv, cudaDataType dataTypeB, void* B, int64_t ldb,
                                  int* info) {
  const Matrix a{"A", A, n, n, lda};
  const auto body = [&]<class T>(Launch& launch, T /*type*/) {
    const int64_t* pivots = launch.read<int64_t>({"ipiv", ipiv, n, 1, n}).data;
    const auto solve = [n, pivots, op = letter(trans)](Array<T> factors, Array<T> solution) {
      require(std::all_of(pivots, pivots + n, [n](int64_t row) { return row >= 1 && row <= n; }),
              "a pivot is not a 64-bit row number from 1 to n");
      Arithmetic<T>::getrs(op, factors, pivots, solution);
    };
    queue_solve<T>(launch, a, {"B", B, n, nrhs, ldb}, info, solve);
  };
  return routine({__func__, handle, params, {dataTypeA, dataTypeB}}, a, body);
}
