// A sweep forks for its attempts, so no case in its suite may use Tesela in this process.

#include <cstdlib>

#include <boost/test/unit_test.hpp>

#include "tests/faults/sweep.hpp"
#include "tests/support/ones.hpp"

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tesela::faults {
namespace {

Settings in_tasks(int gpus = 0) {
  return {.threads = gpus > 0 ? 0 : 2,
          .gpus = gpus,
          .gpu_memory = {},
          .tile = TileShape{16, 16},
          .direct_below = 0,
          .mixed_precision = true};
}

Settings direct(int gpus = 0) {
  return {.threads = 2,
          .gpus = gpus,
          .gpu_memory = {},
          .tile = {},
          .direct_below = 1000,
          .mixed_precision = true};
}

std::vector<std::string_view> all_routines() {
  std::vector<std::string_view> all = dense_routines();
  std::ranges::copy(foreign_routines(), std::back_inserter(all));
  all.emplace_back("cg");
  return all;
}

/// Adds up the sweeps of a case, of which some must have ended in errors.
struct Sweeps {
  // Otherwise the drop-in library would keep such small calls to itself.
  Sweeps() { setenv("TESELA_DIRECT_BELOW", "0", 1); }
  void teardown() const {
    BOOST_TEST_MESSAGE(total.tried << " faults tried, " << total.struck << " struck, "
                                   << total.errors << " errors");
    BOOST_TEST(total.errors > 0);
  }

  Tally add(const Tally& tally) {
    BOOST_TEST(tally.problems == 0);
    total.tried += tally.tried;
    total.struck += tally.struck;
    total.errors += tally.errors;
    return tally;
  }
  Tally run(const Scenario& scenario, const Sweep& sweep) {
    return add(run_sweep(scenario, sweep));
  }

  Tally total;
};

struct Host : Sweeps {
  Host() { watch_host(); }
};
struct Cuda : Sweeps {
  Cuda() { watch_cuda(); }
};
struct OpenCl : Sweeps {
  OpenCl() { watch_opencl(); }

  Scenario cg{.routine = "cg", .settings = in_tasks(1), .cg_devices = Devices::opencl};
};

// Others wait a second for memory, or draw on a reserve that only a real shortage refills.
const std::vector<std::string_view> at_once{"operator new", "pthread_create"};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(host, Host)

BOOST_AUTO_TEST_CASE(an_allocation_fails) {
  for (const std::string_view routine : all_routines()) {
    run({routine, in_tasks()}, {Span::once, 40});
    run({routine, in_tasks()}, {Span::from_then_on, 15, false, at_once});
    run({routine, direct()}, {Span::once, 15});
  }
}

BOOST_AUTO_TEST_CASE(an_allocation_fails_in_a_team) {
  Settings chosen = direct();
  chosen.direct_below = {};
  const Tally tally =
      run({.routine = "gemm", .settings = chosen, .order = 600}, {Span::once, 6, true});
  BOOST_TEST(tally.saw("pthread_create"));
}

BOOST_AUTO_TEST_CASE(memory_or_a_thread_is_refused_at_the_start) {
  for (const std::string_view routine : {"gesv", "dgesv_"}) {
    const Scenario scenario{
        .routine = routine, .settings = in_tasks(), .order = 20, .ends_with_stop = true};
    BOOST_TEST(run(scenario, {Span::once, 20, true}).saw("pthread_create"));
    run(scenario, {Span::from_then_on, 8, true, at_once});
  }
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

BOOST_AUTO_TEST_CASE(a_workspace_never_gets_memory) {
  run({"gels", in_tasks()}, {Span::from_then_on, 1, false, {"posix_memalign"}});
}

BOOST_AUTO_TEST_CASE(address_space_runs_out) {
  Census limits{{Fault::of(address_space, 1200, Span::once)}, 1};
  const Sweep at_start{Span::once, 12, true};
  add(try_each({.routine = "solve", .settings = in_tasks(), .order = 200}, at_start,
               choose_faults(limits, at_start)));
}

#endif

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(host_beside_gpus, Host)

BOOST_AUTO_TEST_CASE(an_allocation_fails) {
  for (const std::string_view routine : {"gemm beside gemm", "gesv", "solve", "cg"}) {
    run({routine, in_tasks(2)}, {Span::once, 25});
    run({routine, in_tasks(2)}, {Span::from_then_on, 10, false, at_once});
  }
  run({"solve", direct(1), Place::device}, {Span::once, 25});
  run({.routine = "posv", .settings = in_tasks(2), .order = 20, .ends_with_stop = true},
      {Span::once, 5, true});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(cuda, Cuda)

BOOST_AUTO_TEST_CASE(a_call_fails_on_host_operands) {
  for (const std::string_view routine : all_routines())
    BOOST_TEST(run({routine, in_tasks(1)}, {Span::once, 20}).saw("cudaEventQuery"));
}

BOOST_AUTO_TEST_CASE(a_call_fails_on_device_operands) {
  for (const std::string_view routine : dense_routines()) {
    run({routine, in_tasks(1), Place::device}, {Span::once, 12});
    BOOST_TEST(!run({routine, direct(1), Place::device}, {Span::once, 15}).saw("cudaEventQuery"));
  }
}

BOOST_AUTO_TEST_CASE(a_call_fails_on_two_gpus) {
  for (const std::string_view routine : {"posv", "gesv", "gels", "cg"})
    BOOST_TEST(run({routine, in_tasks(2)}, {Span::once, 20}).saw("cudaMemcpy3DPeerAsync"));
}

BOOST_AUTO_TEST_CASE(a_call_fails_while_tiles_are_evicted) {
  Scenario scenario{.routine = "posv", .settings = in_tasks(1), .order = 160};
  scenario.settings.gpu_memory = 80 << 10;
  run(scenario, {Span::once, 20});
  scenario.routine = "gemm beside gemm";
  run(scenario, {Span::once, 20});
}

BOOST_AUTO_TEST_CASE(a_call_fails_at_the_start) {
  for (const std::string_view routine : {"gesv", "cg"}) {
    const Scenario scenario{
        .routine = routine, .settings = in_tasks(2), .order = 20, .ends_with_stop = true};
    BOOST_TEST(run(scenario, {Span::once, 12, true}).saw("cudaStreamCreateWithPriority"));
  }
  run({"solve", direct(1), Place::device}, {Span::once, 12, true});
}

BOOST_AUTO_TEST_CASE(a_function_fails_from_then_on) {
  for (const std::string_view routine : {"gesv", "cg"})
    run({routine, in_tasks(2)}, {Span::from_then_on, 20});
  run({.routine = "posv", .settings = in_tasks(1), .order = 20},
      {Span::from_then_on, 1, true, {"cudaMalloc"}});
}

BOOST_AUTO_TEST_CASE(the_devices_are_lost) {
  for (const std::string_view routine : {"gesv", "dgesv_", "solve", "cg"})
    run({.routine = routine, .settings = in_tasks(2), .order = 20}, {Span::devices_lost, 3});
  run({.routine = "posv", .settings = in_tasks(2), .order = 20, .ends_with_stop = true},
      {Span::devices_lost, 6, true});
  run({"gesv", direct(1), Place::device}, {Span::devices_lost, 3});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(opencl, OpenCl)

BOOST_AUTO_TEST_CASE(a_call_fails_in_a_solve) {
  const Tally tally = run(cg, {Span::once, 24});
  BOOST_TEST((tally.saw("clEnqueueMarker") && tally.saw("clEnqueueReadBuffer")));
  run(cg, {Span::from_then_on,
           3,
           false,
           {"clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clGetEventInfo"}});
  cg.settings = in_tasks(2);
  run(cg, {Span::once, 3});
}

BOOST_AUTO_TEST_CASE(a_call_fails_at_the_start) {
  cg.ends_with_stop = true;
  // A device that does not answer when they are listed stays left out.
  const std::vector<std::string_view> later{"clCreateContext", "clCreateCommandQueue",
                                            "clCreateBuffer",  "clBuildProgram",
                                            "clCreateKernel",  "clFinish",
                                            "clReleaseContext"};
  BOOST_TEST(run(cg, {Span::once, 7, true, later}).saw("clCreateContext"));
}

BOOST_AUTO_TEST_SUITE_END()

#if TESELA_CUDA

namespace {

std::shared_ptr<double> device_bytes(std::size_t bytes) {
  void* data = nullptr;
  BOOST_REQUIRE(cudaMalloc(&data, bytes) == cudaSuccess);
  return {static_cast<double*>(data), cudaFree};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(memory_of_gpus)

BOOST_AUTO_TEST_CASE(one_without_kernels_is_left_out) {
  watch_cuda();
  configure(direct(1));
  arm(Fault::of("cudaFuncGetAttributes", 1, Span::from_then_on));
  BOOST_TEST(machine().gpus.empty());
  BOOST_TEST(lift());
  stop();
}

BOOST_AUTO_TEST_CASE(idle_tiles_make_way_for_scratch) {
  constexpr Index n = 300;
  configure(direct(1));
  const auto array = device_bytes(n * n * sizeof(double));
  const auto a = Matrix<double>::on_device(array.get(), n, n, n);
  const Matrix<double> host = test::set_to_minimum(Matrix<double>(n, n));
  cudaMemcpy(array.get(), host.data(), n * n * sizeof(double), cudaMemcpyDefault);
  BOOST_TEST(test::factors_exactly(1100));

  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  const auto taken = device_bytes(free - 4096);
  const Index direct_calls = statistics().direct_calls;
  BOOST_TEST(potrf(Uplo::upper, a) == 0);
  BOOST_TEST(statistics().direct_calls == direct_calls + 1);
  cudaMemcpy(host.data(), array.get(), n * n * sizeof(double), cudaMemcpyDefault);
  BOOST_TEST(test::holds_factor(Uplo::upper, host));
  BOOST_TEST(cudaGetLastError() == cudaSuccess);
}

BOOST_AUTO_TEST_CASE(an_array_may_be_pinned_in_parts) {
  constexpr Index n = 40;
  constexpr std::size_t half = n * n / 2 * sizeof(double);
  configure(in_tasks(1));
  const Matrix<double> a = test::set_to_minimum(Matrix<double>(n, n));
  for (double* const part : {&a(0, 0), &a(0, n / 2)})
    BOOST_REQUIRE(cudaHostRegister(part, half, 0) == cudaSuccess);
  BOOST_TEST(potrf(Uplo::lower, a) == 0);
  BOOST_TEST(test::holds_factor(Uplo::lower, a));
  for (double* const part : {&a(0, 0), &a(0, n / 2)}) cudaHostUnregister(part);
}

BOOST_AUTO_TEST_SUITE_END()

#endif

}  // namespace tesela::faults
