#include <cmath>
#include <complex>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "tests/cuda_double/tests/support.hpp"

namespace {

using Complex = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;

constexpr auto plain = CUBLAS_OP_N;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
constexpr auto upper = CUBLAS_FILL_MODE_UPPER;
constexpr auto real = CUDA_R_64F;
constexpr double one = 1;
constexpr double zero = 0;
constexpr cuDoubleComplex complex_one{1, 0};
constexpr cuDoubleComplex complex_zero{0, 0};

cuDoubleComplex* vendor(void* data) { return static_cast<cuDoubleComplex*>(data); }

struct Libraries : FreshDevices {
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  int* info = device_array<int>(1);
  std::size_t device_size = 0;
  std::size_t host_size = 0;
  void* device_work = nullptr;
  std::vector<char> host_work;

  Libraries() {
    SUCCEEDS(cublasCreate(&blas));
    SUCCEEDS(cusolverDnCreate(&solver));
  }

  /// C = A B^T, all 2 by 2.
  cublasStatus_t multiply(const double* a, const double* b, double* c, int64_t ld = 2) const {
    return cublasDgemm_64(blas, plain, CUBLAS_OP_T, 2, 2, 2, &one, a, ld, b, 2, &zero, c, 2);
  }

  void allocate_workspaces() {
    device_work = device_bytes(device_size);
    host_work.resize(host_size);
  }

  void prepare_potrf(cudaDataType type) {
    SUCCEEDS(cusolverDnXpotrf_bufferSize(solver, nullptr, lower, 2, type, nullptr, 2, type,
                                         &device_size, &host_size));
    allocate_workspaces();
  }

  cusolverStatus_t potrf(cublasFillMode_t uplo, void* a, cudaDataType type = real, int64_t n = 2) {
    return cusolverDnXpotrf(solver, nullptr, uplo, n, type, a, 2, type, device_work, device_size,
                            host_work.data(), host_size, info);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(libraries, Libraries)

BOOST_AUTO_TEST_CASE(gemm_waits_in_its_handles_stream) {
  cudaStream_t stream = new_stream();
  auto* c = device_array<double>(4);
  SUCCEEDS(cublasSetStream(blas, stream));
  SUCCEEDS(multiply(upload<double>({1, 2, 3, 4}), upload<double>({5, 6, 7, 8}), c));
  BOOST_TEST(std::isnan(download(c, 1)[0]));
  SUCCEEDS(cudaStreamSynchronize(stream));
  BOOST_CHECK(download(c, 4) == Reals({26, 38, 30, 44}));
}

BOOST_AUTO_TEST_CASE(cublas_refuses_a_host_pointer) {
  const Reals host(4);
  auto* a = device_array<double>(4);
  auto* c = device_array<double>(4);
  BOOST_TEST(refused("B must be device memory", [&] { multiply(a, host.data(), c); }));
}

BOOST_AUTO_TEST_CASE(cublas_checks_its_other_arguments) {
  auto* a = device_array<double>(4);
  auto* c = device_array<double>(4);
  BOOST_TEST(refused("leading dimension of A", [&] { multiply(a, a, c, 1); }));
  BOOST_TEST(refused("A runs past the end", [&] { multiply(a, a, c, 3); }));
  BOOST_TEST(refused("overlaps", [&] { multiply(a, c, c); }));
  BOOST_TEST(refused("alpha must be host memory",
                     [&] { cublasDsyrk_64(blas, lower, plain, 1, 1, a, a, 1, &one, c, 1); }));
  const auto herk = [&](cublasOperation_t op, double* data) {
    cublasZherk_64(blas, lower, op, 1, 1, &one, vendor(data), 1, &one, vendor(c), 1);
  };
  BOOST_TEST(refused("aligned to 16", [&] { herk(plain, a + 1); }));
  BOOST_TEST(refused("cannot be T", [&] { herk(CUBLAS_OP_T, a); }));
  BOOST_TEST(refused("no conjugation without", [&] { herk(CUBLAS_OP_CONJG, a); }));
  SUCCEEDS(cudaSetDevice(1));
  BOOST_TEST(refused("handle belongs to device 0", [&] { multiply(a, a, c); }));
}

BOOST_AUTO_TEST_CASE(tf32_drops_the_low_bits_without_rounding) {
  constexpr float unit = 1;
  constexpr float nought = 0;
  auto* c = device_array<float>(1);
  SUCCEEDS(cublasGemmEx_64(blas, plain, plain, 1, 1, 1, &unit, upload<float>({1 + 0x1.ep-10F}),
                           CUDA_R_32F, 1, upload<float>({1}), CUDA_R_32F, 1, &nought, c, CUDA_R_32F,
                           1, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT));
  BOOST_TEST(download(c, 1)[0] == 1 + 0x1p-10F);
}

BOOST_AUTO_TEST_CASE(rank_updates_write_one_triangle) {
  auto* a = vendor(upload<Complex>({{0, 1}, 2}));
  auto* c = upload<Complex>({9, 9, 9, 9});
  SUCCEEDS(cublasZherk_64(blas, lower, plain, 2, 1, &one, a, 2, &zero, vendor(c), 2));
  BOOST_CHECK(download(c, 4) == Complexes({1, {0, -2}, 9, 4}));
  SUCCEEDS(
      cublasZsyrk_64(blas, upper, plain, 2, 1, &complex_one, a, 2, &complex_zero, vendor(c), 2));
  BOOST_CHECK(download(c, 4) == Complexes({-1, {0, -2}, {0, 2}, 4}));
}

BOOST_AUTO_TEST_CASE(trsm_solves) {
  const float two = 2;
  auto* b = upload<float>({4, 4});
  SUCCEEDS(cublasStrsm_64(blas, CUBLAS_SIDE_RIGHT, lower, plain, CUBLAS_DIAG_NON_UNIT, 1, 2, &two,
                          upload<float>({2, 1, 9, 4}), 2, b, 1));
  BOOST_CHECK(download(b, 2) == std::vector<float>({3, 2}));
}

BOOST_AUTO_TEST_CASE(geam_works_in_place_only_without_transposition) {
  auto* a = vendor(upload<Complex>({1, {0, 2}, 3, 4}));
  auto* c = upload<Complex>({1, 1, 1, 1});
  const auto add = [&](cublasOperation_t op) {
    return cublasZgeam_64(blas, CUBLAS_OP_C, op, 2, 2, &complex_one, a, 2, &complex_one, vendor(c),
                          2, vendor(c), 2);
  };
  BOOST_TEST(refused("may be C only", [&] { add(CUBLAS_OP_T); }));
  SUCCEEDS(add(plain));
  BOOST_CHECK(download(c, 4) == Complexes({2, 4, {1, -2}, 5}));
}

BOOST_AUTO_TEST_CASE(cholesky_factors_and_solves_and_spoils_the_other_triangle) {
  constexpr auto type = CUDA_C_64F;
  prepare_potrf(type);
  for (const auto uplo : {lower, upper}) {
    auto* a = upload<Complex>({4, {0, 2}, {0, -2}, 2});
    auto* b = upload<Complex>({{4, -2}, {2, 2}});
    SUCCEEDS(potrf(uplo, a, type));
    SUCCEEDS(cusolverDnXpotrs(solver, nullptr, uplo, 2, 1, type, a, 2, type, b, 2, info));
    const Complexes left = download(a, 4);
    BOOST_CHECK(left[uplo == lower ? 1 : 2] == Complex(0, uplo == lower ? 1 : -1));
    BOOST_TEST(std::isnan(left[uplo == lower ? 2 : 1].real()));
    BOOST_CHECK(download(b, 2) == Complexes({1, 1}));
  }
  BOOST_TEST(refused("diagonal is not real", [&] {
    potrf(lower, upload<Complex>({{1, 1}, 0, 0, 1}), type);
    cudaDeviceSynchronize();
  }));
}

BOOST_AUTO_TEST_CASE(cholesky_sees_a_negative_pivot_but_not_nan) {
  prepare_potrf(real);
  SUCCEEDS(potrf(lower, upload<double>({1, 0, 0, NAN})));
  BOOST_TEST(download(info, 1)[0] == -1);  // as it was allocated
  auto* a = upload<double>({1, 2, 2, 1});
  SUCCEEDS(potrf(lower, a));
  BOOST_TEST(download(info, 1)[0] == 2);
  BOOST_TEST(download(a, 4)[1] == 2);
  BOOST_TEST(std::isnan(download(a, 4)[3]));
}

BOOST_AUTO_TEST_CASE(cusolver_checks_its_arguments) {
  prepare_potrf(real);
  auto* a = upload<double>({1, 0, 0, 1});
  BOOST_TEST(refused("A is empty", [&] { potrf(lower, a, real, 0); }));
  BOOST_TEST(refused("info must be device memory", [&] {
    info = pinned_int();
    potrf(lower, a);
  }));
  BOOST_TEST(refused("workspace is smaller", [&] {
    --device_size;
    potrf(lower, a);
  }));
  BOOST_TEST(refused("aligned to 256", [&] {
    device_work = device_array<char>(device_size + 16) + 16;
    potrf(lower, a);
  }));
  BOOST_TEST(refused("still needs", [&] {
    potrf(lower, a);
    cudaFree(device_work);
  }));
  BOOST_TEST(refused("must outlive", [&] {
    potrf(lower, a);
    host_work.assign(host_size, 0);
    cudaDeviceSynchronize();
  }));
}

BOOST_AUTO_TEST_CASE(lu_has_64_bit_pivots_which_stray_among_nan) {
  SUCCEEDS(cusolverDnXgetrf_bufferSize(solver, nullptr, 2, 2, real, nullptr, 2, real, &device_size,
                                       &host_size));
  allocate_workspaces();
  auto* pivots = device_array<int64_t>(2);
  const auto factor = [&](const Reals& entries) {
    auto* a = upload(entries);
    SUCCEEDS(cusolverDnXgetrf(solver, nullptr, 2, 2, real, a, 2, pivots, real, device_work,
                              device_size, host_work.data(), host_size, info));
    return a;
  };
  factor({2, 1, 3, NAN});
  BOOST_CHECK(download(pivots, 2) == std::vector<int64_t>({1, 3}));
  const double* a = factor({1, 2, 3, 4});
  BOOST_CHECK(download(pivots, 2) == std::vector<int64_t>({2, 2}));

  auto* b = upload<double>({7, 10});
  const auto solve = [&](const int64_t* rows) {
    SUCCEEDS(cusolverDnXgetrs(solver, nullptr, plain, 2, 1, real, a, 2, rows, real, b, 2, info));
    return download(b, 2);
  };
  BOOST_CHECK(solve(pivots) == Reals({1, 2}));
  BOOST_TEST(refused("64-bit row number", [&] { solve(upload<int64_t>({0, 1})); }));
}

BOOST_AUTO_TEST_CASE(lu_wants_a_second_matrix_unless_told_otherwise) {
  constexpr int64_t n = 100;
  cusolverDnParams_t params = nullptr;
  SUCCEEDS(cusolverDnCreateParams(&params));
  const auto bytes = [&] {
    SUCCEEDS(cusolverDnXgetrf_bufferSize(solver, params, n, n, real, nullptr, n, real, &device_size,
                                         &host_size));
    return device_size;
  };
  BOOST_TEST(bytes() >= n * n * sizeof(double));
  SUCCEEDS(cusolverDnSetAdvOptions(params, CUSOLVERDN_GETRF, CUSOLVER_ALG_1));
  BOOST_TEST(bytes() < n * n);
  SUCCEEDS(cusolverDnDestroyParams(params));
}

BOOST_AUTO_TEST_CASE(qr_gives_lapacks_reflector) {
  auto* a = upload<double>({3, 4});
  auto* tau = device_array<double>(1);
  SUCCEEDS(cusolverDnXgeqrf_bufferSize(solver, nullptr, 2, 1, real, a, 2, real, tau, real,
                                       &device_size, &host_size));
  allocate_workspaces();
  SUCCEEDS(cusolverDnXgeqrf(solver, nullptr, 2, 1, real, a, 2, real, tau, real, device_work,
                            device_size, host_work.data(), host_size, info));
  BOOST_CHECK(download(a, 2) == Reals({-5, 0.5}));
  BOOST_CHECK_CLOSE(download(tau, 1)[0], 1.6, 1e-12);
}

BOOST_AUTO_TEST_SUITE_END()
