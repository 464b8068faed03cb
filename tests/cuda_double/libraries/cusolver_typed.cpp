// The routines outside cuSOLVER's X interface that the benchmark's GPU table runs as peers.

#include <cusolverDn.h>

#include "tests/cuda_double/libraries/arguments.hpp"

using namespace cuda_double;

namespace {

template <class Size>
cusolverStatus_t answer_size(const char* function, cusolverDnHandle_t handle, Size* lwork,
                             Size size) {
  return library_call(function, CUSOLVER_STATUS_INTERNAL_ERROR, [&] {
    current_handle(Kind::cusolver, handle);
    require_host("lwork", lwork);
    *lwork = size;
  });
}

std::size_t refinement_bytes(int n) { return 16 * static_cast<std::size_t>(n); }

/// As when refinement has failed: A is left as factors in double, and `iter` is negative.
cusolverStatus_t refine(const char* function, cusolverDnHandle_t handle, const Matrix& a,
                        int* dipiv, const Matrix& b, const Matrix& x, const Region& workspace,
                        int* iter, int* info) {
  return library_call(function, CUSOLVER_STATUS_INTERNAL_ERROR, [&] {
    Launch launch(Kind::cusolver, handle);
    require(workspace.width >= refinement_bytes(static_cast<int>(a.rows)),
            "the workspace is smaller than _bufferSize asks for");
    launch.scratch(workspace);
    require_host("iter", iter);
    *iter = -1;
    launch.queue([factors = launch.write<double>(a), pivots = launch.write("dipiv", dipiv, a.rows),
                  sides = launch.read<double>(b), solution = launch.write<double>(x),
                  result = launch.write("d_info", info, 1)] {
      std::vector<std::int64_t> rows(factors.rows);
      *result = Arithmetic<double>::getrf(factors, rows.data());
      std::copy(rows.begin(), rows.end(), pivots);
      Arithmetic<double>::geam('N', 'N', 1, sides, 0, sides, solution);
      Arithmetic<double>::getrs('N', factors, rows.data(), solution);
    });
  });
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): the signatures are NVIDIA's

cusolverStatus_t cusolverDnDormqr_bufferSize(cusolverDnHandle_t handle, cublasSideMode_t /*side*/,
                                             cublasOperation_t /*trans*/, int m, int n, int /*k*/,
                                             const double* /*A*/, int /*lda*/,
                                             const double* /*tau*/, const double* /*C*/,
                                             int /*ldc*/, int* lwork) {
  return answer_size(__func__, handle, lwork, m + n);
}

cusolverStatus_t cusolverDnDormqr(cusolverDnHandle_t handle, cublasSideMode_t side,
                                  cublasOperation_t trans, int m, int n, int k, const double* A,
                                  int lda, const double* tau, double* C, int ldc, double* work,
                                  int lwork, int* devInfo) {
  return library_call(__func__, CUSOLVER_STATUS_INTERNAL_ERROR, [&] {
    Launch launch(Kind::cusolver, handle);
    const int length = side == CUBLAS_SIDE_LEFT ? m : n;
    require(k > 0 && k <= length, "k is not from 1 to the order of Q");
    require(trans != CUBLAS_OP_C, "a real Q has no conjugate");
    require(lwork >= m + n, "the workspace is smaller than _bufferSize asks for");
    launch.scratch({work, lwork * sizeof(double)});
    launch.queue([from = letter(side), op = letter(trans),
                  a = launch.read<double>({"A", A, length, k, lda}),
                  factors = launch.read<double>({"tau", tau, k, 1, k}).data,
                  c = launch.write<double>({"C", C, m, n, ldc}),
                  result = launch.write("devInfo", devInfo, 1)] {
      ormqr(from, op, a, factors, c);
      *result = 0;
    });
  });
}

#define REFINING_SOLVER(name)                                                                      \
  cusolverStatus_t name##_bufferSize(cusolverDnHandle_t handle, int n, int /*nrhs*/,               \
                                     double* /*dA*/, int /*ldda*/, int* /*dipiv*/, double* /*dB*/, \
                                     int /*lddb*/, double* /*dX*/, int /*lddx*/,                   \
                                     void* /*dWorkspace*/, size_t* lwork_bytes) {                  \
    return answer_size(__func__, handle, lwork_bytes, refinement_bytes(n));                        \
  }                                                                                                \
  cusolverStatus_t name(cusolverDnHandle_t handle, int n, int nrhs, double* dA, int ldda,          \
                        int* dipiv, double* dB, int lddb, double* dX, int lddx, void* dWorkspace,  \
                        size_t lwork_bytes, int* iter, int* d_info) {                              \
    return refine(__func__, handle, {"dA", dA, n, n, ldda}, dipiv, {"dB", dB, n, nrhs, lddb},      \
                  {"dX", dX, n, nrhs, lddx}, {dWorkspace, lwork_bytes}, iter, d_info);             \
  }

REFINING_SOLVER(cusolverDnDXgesv)
REFINING_SOLVER(cusolverDnDHgesv)

// NOLINTEND(readability-non-const-parameter)
