// These need a GPU. Those in `doubled` read the CUDA double's counters, or set its card.

#include <dlfcn.h>

#include <vector>

#include <cuda_runtime_api.h>
#include <boost/test/unit_test.hpp>

#include "tests/support/ones.hpp"

namespace tesela::test {
namespace {

long calls_of(const char* function) {
  return reinterpret_cast<long (*)(const char*)>(dlsym(RTLD_DEFAULT, "cuda_double_calls"))(
      function);
}

std::shared_ptr<double> device_array(Index count) {
  void* data = nullptr;
  BOOST_REQUIRE(cudaMalloc(&data, static_cast<std::size_t>(count) * sizeof(double)) == cudaSuccess);
  return {static_cast<double*>(data), cudaFree};
}

void use(std::optional<TileShape> tile, std::optional<std::size_t> memory = {}) {
  configure({.threads = {}, .gpus = 1, .gpu_memory = memory, .tile = tile, .direct_below = 0});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gpus)

BOOST_AUTO_TEST_CASE(the_applications_data_survives_the_first_call) {
  const auto held = device_array(1);
  double value = 42;
  cudaMemcpy(held.get(), &value, sizeof(value), cudaMemcpyDefault);
  use({});
  BOOST_TEST(factors_exactly(100));
  value = 0;
  BOOST_TEST(cudaMemcpy(&value, held.get(), sizeof(value), cudaMemcpyDefault) == cudaSuccess);
  BOOST_TEST(value == 42);
}

BOOST_AUTO_TEST_CASE(a_call_follows_the_callers_stream) {
  constexpr Index n = 200;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto array = device_array(n * n);
  for (const Index direct_below : {0, 1000}) {
    configure({.threads = {},
               .gpus = 1,
               .gpu_memory = {},
               .tile = {{64, 64}},
               .direct_below = direct_below});
    const Matrix<double> host = set_to_minimum(Matrix<double>(n, n));
    cudaMemcpyAsync(array.get(), host.data(), n * n * sizeof(double), cudaMemcpyDefault, stream);
    const Statistics before = statistics();
    BOOST_TEST(potrf(Uplo::lower, Matrix<double>::on_device(array.get(), n, n, n, stream)) == 0);
    BOOST_TEST(statistics().bytes_from_gpus == before.bytes_from_gpus);
    cudaMemcpy(host.data(), array.get(), n * n * sizeof(double), cudaMemcpyDefault);
    BOOST_TEST(holds_factor(Uplo::lower, host));
  }
  cudaStreamDestroy(stream);
}

BOOST_AUTO_TEST_CASE(a_triangle_that_fits_crosses_the_bus_once_each_way) {
  constexpr Index n = 2600;
  use({});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Statistics before = statistics();
    BOOST_TEST(factors_exactly(n, uplo));
    const Index sent = statistics().bytes_to_gpus - before.bytes_to_gpus;
    BOOST_TEST(sent == statistics().bytes_from_gpus - before.bytes_from_gpus);
    BOOST_TEST(sent > n * n * 4);
    BOOST_TEST(sent < n * n * 5);
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_may_be_three_times_the_memory) {
  constexpr Index n = 1200;
  use({}, n * n * sizeof(double) / 3);
  const Statistics before = statistics();
  BOOST_TEST(factors_exactly(n));
  BOOST_TEST(statistics().gpu_tasks[0] > before.gpu_tasks[0]);
  BOOST_TEST(statistics().cpu_tasks == before.cpu_tasks);
}

BOOST_AUTO_TEST_CASE(a_task_that_cannot_fit_runs_on_a_core) {
  for (const std::optional<TileShape> tile : {std::optional<TileShape>(), {{64, 64}}}) {
    use(tile, 1000);
    const Statistics before = statistics();
    BOOST_TEST(factors_exactly(192));
    BOOST_TEST(statistics().gpu_tasks[0] == before.gpu_tasks[0]);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(doubled)

BOOST_AUTO_TEST_CASE(a_repeated_call_allocates_and_pins_nothing) {
  use(TileShape{256, 64});
  BOOST_TEST(factors_exactly(500));
  const long allocations = calls_of("cudaMalloc") + calls_of("cudaHostAlloc");
  BOOST_TEST(factors_exactly(500));
  BOOST_TEST(calls_of("cudaMalloc") + calls_of("cudaHostAlloc") == allocations);
  BOOST_TEST(calls_of("cudaHostRegister") + calls_of("cudaDeviceReset") == 0);
}

BOOST_AUTO_TEST_CASE(a_repeated_solve_allocates_nothing) {
  constexpr Index n = 300;
  configure({.threads = {},
             .gpus = 1,
             .gpu_memory = {},
             .tile = {},
             .direct_below = {},
             .mixed_precision = true});
  const auto array = device_array(n * (n + 1));
  const auto system = Matrix<double>::on_device(array.get(), n, n + 1, n);
  generate(random_entries<double>(), system);
  const auto allocations_after_solving = [&] {
    BOOST_TEST(solve(system.block(0, 0, n, n), system.block(0, n, n, 1)).mixed_precision);
    return calls_of("cudaMalloc") + calls_of("cudaHostAlloc");
  };
  const long allocations = allocations_after_solving();
  BOOST_TEST(allocations_after_solving() == allocations);
}

BOOST_AUTO_TEST_CASE(idle_arrays_do_not_outlive_a_stop) {
  const auto array = device_array(1);
  auto made = Matrix<double>::on_device(array.get(), 1, 1, 1).similar(9, 9);
  stop();
  const long freed = calls_of("cudaFree");
  made = {};
  BOOST_TEST(calls_of("cudaFree") == freed + 1);
}

BOOST_AUTO_TEST_CASE(only_panels_wait_for_the_gpu) {
  constexpr Index height = 512;
  use(TileShape{height, 32});
  const auto array = device_array(height * height);
  const auto waits = [&](Index cols, const auto& factor) {
    const auto count = [] {
      return calls_of("cudaStreamSynchronize") + calls_of("cudaDeviceSynchronize") +
             calls_of("cudaEventSynchronize") + calls_of("cudaMemcpy");
    };
    const auto a = Matrix<double>::on_device(array.get(), height, cols, height);
    generate(positive_definite_entries<double>(height, 2), a);
    const long before = count();
    factor(a);
    return count() - before;
  };
  const auto check = [&](const auto& factor) {
    for (const Index cols : {256, 192, 128}) waits(cols, factor);  // the scratch memory grows
    // Panels grow with the columns, and updates with their square.
    const auto fewest = [&](Index cols) {
      return std::min(waits(cols, factor), waits(cols, factor));
    };
    const long middle = fewest(192);
    BOOST_TEST(fewest(256) - middle == middle - fewest(128));
  };
  check([](const auto& a) { potrf(Uplo::lower, a.block(0, 0, a.cols(), a.cols())); });
  check([](const auto& a) { getrf(a, Matrix<Index>(a.cols(), 1)); });
  check([](const auto& a) { geqrf(a, Matrix<double>(a.cols(), 1)); });
}

BOOST_AUTO_TEST_CASE(the_application_may_take_the_memory_after_start_up) {
  use({});
  BOOST_TEST(factors_exactly(64));
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  const auto taken = device_array(static_cast<Index>(free - (4 << 20)) / 8);
  BOOST_TEST(factors_exactly(1100));
  cudaMemGetInfo(&free, &total);
  BOOST_TEST(free > 0U);
}

BOOST_AUTO_TEST_CASE(idle_buffers_do_not_pile_up) {
  use({}, std::size_t{64} << 20);
  const auto free_now = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    return free;
  };
  BOOST_TEST(factors_exactly(1500));
  const std::size_t after_large = free_now();
  BOOST_TEST(factors_exactly(100));
  BOOST_TEST(free_now() > after_large + (8U << 20));
}

BOOST_AUTO_TEST_CASE(a_failing_vendor_call_is_an_error_of_that_call_alone) {
  use(TileShape{32, 32});
  BOOST_CHECK_THROW(factors_exactly(200), Error);
  BOOST_TEST(factors_exactly(200));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
