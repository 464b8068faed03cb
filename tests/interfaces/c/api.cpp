// The C API's own ground: views, statuses, and what the drop-in library's tests do not reach.

#include <array>
#include <complex>
#include <string>
#include <thread>
#include <vector>

#include <boost/test/unit_test.hpp>

#include <tesela/tesela.h>

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using Entries = std::vector<double>;

tesela_matrix view(const Entries& a, int64_t rows) {
  return tesela_on_host(TESELA_DOUBLE, a.data(), rows, std::ssize(a) / rows, rows);
}

bool is_rejected(tesela_status status, const char* reason) {
  return status == TESELA_REJECTED &&
         std::string(tesela_last_error()).find(reason) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host)

BOOST_AUTO_TEST_CASE(views_transpose_and_conjugate) {
  using Complex = std::complex<float>;
  const std::array<Complex, 2> row{{{1, 2}, {3, 4}}};
  std::array<Complex, 2> column{};
  const auto a = tesela_on_host(TESELA_COMPLEX_FLOAT, row.data(), 1, 2, 1);
  const auto b = tesela_on_host(TESELA_COMPLEX_FLOAT, column.data(), 2, 1, 2);
  BOOST_TEST(tesela_copy(tesela_adjoint(a), b) == TESELA_SUCCESS);
  BOOST_TEST(column[1] == Complex(3, -4));
  BOOST_TEST(tesela_add({0, 1}, a, tesela_real(2), tesela_transpose(b)) == TESELA_SUCCESS);
  BOOST_TEST(column[1] == Complex(2, -5));
  BOOST_TEST(tesela_copy(tesela_transpose(tesela_adjoint(a)), tesela_transpose(b)) ==
             TESELA_SUCCESS);
  BOOST_TEST(column[0] == Complex(1, -2));
}

BOOST_AUTO_TEST_CASE(fills_scales_and_swaps) {
  Entries a(4);
  const std::array<int64_t, 1> pivots{2};
  BOOST_TEST(tesela_laset(tesela_real(1), tesela_real(2), view(a, 2)) == TESELA_SUCCESS);
  BOOST_TEST(tesela_scale(tesela_real(3), view(a, 2)) == TESELA_SUCCESS);
  BOOST_TEST(tesela_laswp('f', tesela_on_host(TESELA_INT64, pivots.data(), 1, 1, 1), view(a, 2)) ==
             TESELA_SUCCESS);
  BOOST_TEST(a == Entries({3, 6, 6, 3}));
}

BOOST_AUTO_TEST_CASE(solvers_report_their_method, *boost::unit_test::tolerance(1e-14)) {
  const Entries a{4, 2, 2, 5};
  const Entries b{8, 12};
  Entries x(2);
  tesela_report report{};
  BOOST_TEST(tesela_solve(view(a, 2), view(b, 2), view(x, 2), &report) == TESELA_SUCCESS);
  BOOST_TEST(x == Entries({1, 2}), boost::test_tools::per_element());
  BOOST_TEST(report.method == 'C');
  BOOST_TEST(tesela_least_squares(view({1, 1}, 2), view(b, 2),
                                  tesela_on_host(TESELA_DOUBLE, x.data(), 1, 1, 1),
                                  &report) == TESELA_SUCCESS);
  BOOST_TEST(x[0] == 10);
  BOOST_TEST(report.method == 'Q');
  BOOST_TEST(tesela_solve(view({1, 1, 1, 1}, 2), view(b, 2), view(x, 2), nullptr) ==
             TESELA_SINGULAR);
}

BOOST_AUTO_TEST_CASE(refinement_keeps_a, *boost::unit_test::tolerance(1e-14)) {
  Entries a{0.4, 0.2, 0.2, 0.5};
  const Entries b{0.8, 1.2};
  Entries x(2);
  int iterations = 0;
  BOOST_TEST(tesela_refined_posv('L', view(a, 2), view(b, 2), view(x, 2), &iterations, nullptr) ==
             TESELA_SUCCESS);
  BOOST_TEST(x == Entries({1, 2}), boost::test_tools::per_element());
  BOOST_TEST(iterations > 0);
  BOOST_TEST(a[0] == 0.4);
  BOOST_TEST(is_rejected(
      tesela_refined_posv('L', view(a, 2), view(b, 1), view(x, 2), nullptr, nullptr), "shape"));
}

BOOST_AUTO_TEST_CASE(a_failed_pivot_is_a_status) {
  Entries a{1, 2, 2, 1};
  int64_t info = 0;
  BOOST_TEST(tesela_potrf('L', view(a, 2), &info) == TESELA_SINGULAR);
  BOOST_TEST(info == 2);
  BOOST_TEST(tesela_potrf('L', view(a, 2), nullptr) == TESELA_SINGULAR);
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_rejected_with_a_reason) {
  Entries entries{4, 2, 2, 5};
  const tesela_matrix a = view(entries, 2);
  const auto with = [&](char type, int64_t n, int64_t ld) {
    return tesela_on_host(type, entries.data(), n, n, ld);
  };
  BOOST_TEST(is_rejected(tesela_potrf('X', a, nullptr), "uplo"));
  BOOST_TEST(is_rejected(tesela_potrf('L', view(entries, 4), nullptr), "square"));
  BOOST_TEST(tesela_potrf('L', with(TESELA_DOUBLE, -1, 2), nullptr) == TESELA_REJECTED);
  BOOST_TEST(is_rejected(tesela_potrf('L', with(TESELA_DOUBLE, 2, 1), nullptr), "leading"));
  BOOST_TEST(
      is_rejected(tesela_potrf('L', with(TESELA_DOUBLE, 1L << 40, 1L << 40), nullptr), "large"));
  BOOST_TEST(is_rejected(tesela_potrf('L', with(TESELA_INT64, 2, 2), nullptr), "scalar type"));
  BOOST_TEST(is_rejected(tesela_potrs('L', a, with(TESELA_FLOAT, 2, 2)), "one scalar type"));
  BOOST_TEST(is_rejected(tesela_getrf(a, a, nullptr), "pivots"));
  BOOST_TEST(is_rejected(tesela_scale({1, 1}, a), "complex"));
  BOOST_TEST(is_rejected(tesela_lange('M', a, nullptr), "null"));
  BOOST_TEST(tesela_potrf('L', tesela_on_device(TESELA_DOUBLE, entries.data(), 2, 2, 2, nullptr),
                          nullptr) == TESELA_REJECTED);
  BOOST_TEST(entries == Entries({4, 2, 2, 5}));

  std::string elsewhere = "unset";
  std::thread([&] { elsewhere = tesela_last_error(); }).join();
  BOOST_TEST(elsewhere == "");
}

BOOST_AUTO_TEST_CASE(conjugate_gradients) {
  const std::array<int64_t, 3> starts{0, 2, 4};
  const std::array<int32_t, 4> columns{0, 1, 0, 1};
  std::array<float, 4> values{4, 2, 2, 5};
  const std::array<float, 2> b{8, 12};
  std::array<float, 2> x{};
  tesela_sparse a{
      2, starts.data(), columns.data(), values.data(), TESELA_FLOAT, TESELA_INT64, TESELA_INT32};
  BOOST_TEST(tesela_cg(a, b.data(), x.data(), nullptr, nullptr) == TESELA_SUCCESS);
  BOOST_TEST(std::hypot(x[0] - 1, x[1] - 2) < 1e-5);

  Entries history(3, -1);
  int64_t latest = 0;
  tesela_cg_options options{};
  options.iteration_limit = 1;
  options.preconditioner = TESELA_NO_PRECONDITIONER;
  options.progress = [](int64_t done, double /*residual*/, void* to) {
    *static_cast<int64_t*>(to) = done;
  };
  options.context = &latest;
  options.history = history.data();
  options.history_room = 3;
  tesela_cg_report report{};
  BOOST_TEST(tesela_cg(a, b.data(), x.data(), &options, &report) == TESELA_ITERATION_LIMIT);
  BOOST_TEST((report.iterations == 1 && latest == 1));
  BOOST_TEST(history == Entries({1, report.residual, -1}));

  values[1] = 3;
  BOOST_TEST(tesela_cg(a, b.data(), x.data(), nullptr, nullptr) == TESELA_UNSYMMETRIC);
  BOOST_TEST(is_rejected(tesela_cg(a, nullptr, x.data(), nullptr, nullptr), "null"));
  a.columns_type = TESELA_FLOAT;
  BOOST_TEST(is_rejected(tesela_cg(a, b.data(), x.data(), nullptr, nullptr), "TESELA_INT32"));
}

BOOST_AUTO_TEST_SUITE_END()

#if TESELA_CUDA
BOOST_AUTO_TEST_CASE(device_arrays_follow_their_stream) {
  Entries system{4, 2, 2, 5, 8, 12};
  const std::size_t bytes = system.size() * sizeof(double);
  cudaStream_t stream = nullptr;
  void* data = nullptr;
  BOOST_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  BOOST_REQUIRE(cudaMalloc(&data, bytes) == cudaSuccess);
  BOOST_REQUIRE(cudaMemcpyAsync(data, system.data(), bytes, cudaMemcpyHostToDevice, stream) ==
                cudaSuccess);
  const auto a = tesela_on_device(TESELA_DOUBLE, data, 2, 2, 2, stream);
  const auto b = tesela_on_device(TESELA_DOUBLE, static_cast<double*>(data) + 4, 2, 1, 2, stream);
  BOOST_TEST(tesela_posv('L', a, b, nullptr) == TESELA_SUCCESS);
  Entries x(2);
  BOOST_TEST(tesela_copy(b, view(x, 2)) == TESELA_SUCCESS);
  BOOST_TEST(x == Entries({1, 2}));
}
#endif
