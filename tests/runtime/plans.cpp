// What two cores and no GPU cannot show is counted on the recorded graph.

#include <cmath>
#include <map>

#include <boost/test/unit_test.hpp>

#include <tesela/tesela.hpp>

#include "tests/support/graphs.hpp"

namespace tesela::test {
namespace {

template <class T = double>
Graph cholesky(const Machine& machine, Index n, const Grid& grid = {}, TileShape block = {}) {
  return record(machine, [&] { potrf(Uplo::lower, Matrix<T>::unallocated(n, n, grid, block)); });
}

Graph lu(const Machine& machine, Index n, const Grid& grid = {}, TileShape block = {}) {
  return record(
      machine, [&] { getrf(Matrix<double>::unallocated(n, n, grid, block), Matrix<Index>(n, 1)); });
}

Graph qr(const Machine& machine, Index n, const Grid& grid = {}, TileShape block = {}) {
  return record(machine, [&] {
    geqrf(Matrix<double>::unallocated(n, n, grid, block), Matrix<double>(n, 1));
  });
}

double share_on(const Graph& graph, int gpu) {
  return work(graph, [&](const Graph::Task& task) { return task.gpu == gpu ? task.flops : 0; }) /
         work(graph);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(plans)

BOOST_AUTO_TEST_CASE(recording_runs_nothing_and_counts_all_work) {
  const Index starts = statistics().starts;
  const Graph graph = cholesky(cores(64), 16000);
  BOOST_TEST(work(graph) == std::pow(16000.0, 3) / 3, boost::test_tools::tolerance(0.001));
  BOOST_TEST(work(graph) / critical_path(graph) > 64);
  BOOST_TEST(statistics().starts == starts);
}

BOOST_AUTO_TEST_CASE(a_gpu_gets_few_large_tasks_and_no_gather) {
  const Graph graph = cholesky(with_gpus(1), 32768);
  BOOST_TEST(graph.tasks.size() < 1000U);
  BOOST_TEST(count(graph, "copy") == 0);
  BOOST_TEST(share_on(graph, 0) == 1);
}

BOOST_AUTO_TEST_CASE(gpus_share_the_block_columns) {
  const Graph graph = cholesky(with_gpus(4), 65536);
  for (int gpu = 0; gpu < 4; ++gpu) BOOST_TEST(share_on(graph, gpu) > 0.22);
}

BOOST_AUTO_TEST_CASE(a_gpu_that_is_slow_in_double_works_only_in_single) {
  const Machine desktop = with_gpus(1, {30e12, 0.5e12});
  BOOST_TEST(share_on(cholesky<double>(desktop, 16000), 0) == 0);
  BOOST_TEST(share_on(cholesky<float>(desktop, 16000), 0) == 1);
}

BOOST_AUTO_TEST_CASE(tasks_fit_a_small_gpu) {
  constexpr std::size_t memory = std::size_t{1} << 30;
  const Graph graph = cholesky(with_gpus(1, {50e12, 50e12}, memory), 40000);
  BOOST_TEST(share_on(graph, 0) == 1);
  BOOST_TEST(3 * std::ranges::max(graph.tile_bytes) <= memory / 4);
}

BOOST_AUTO_TEST_CASE(only_a_wait_is_a_barrier) {
  const auto a = Matrix<double>::unallocated(4000, 4000);
  const auto b = Matrix<double>::unallocated(4000, 4000);
  const Graph chained = record(cores(8), [&] {
    const Future factored = async::potrf(Uplo::lower, a);
    potrs(Uplo::lower, a, b);
  });
  const Graph waited = record(cores(8), [&] {
    potrf(Uplo::lower, a);
    potrs(Uplo::lower, a, b);
  });
  BOOST_TEST(count(record(cores(8), [&] { posv(Uplo::lower, a, b); }), "barrier") == 0);
  BOOST_TEST(count(chained, "barrier") == 0);
  BOOST_TEST(count(waited, "barrier") == 1);
  BOOST_TEST(critical_path(chained) < critical_path(waited));
}

BOOST_AUTO_TEST_CASE(a_panel_goes_once_to_each_rank_that_needs_it) {
  constexpr Index n = 8000;
  constexpr std::size_t triangle = n * n / 2 * sizeof(double);
  BOOST_TEST(cholesky(cores(4), n, {1, 2}, {250, 250}).bytes_between_ranks <= triangle);
  BOOST_TEST(cholesky(cores(4), n, {2, 2}, {250, 250}).bytes_between_ranks <= 2 * triangle);
}

BOOST_AUTO_TEST_CASE(factorizations_keep_64_cores_busy) {
  // Panels and products at the rates in docs/performance.md; the rest are low estimates.
  const auto seconds = [](const Graph::Task& task) {
    const std::map<std::string, double> rates{{"getrf", 37e9},    {"geqrf", 54e9}, {"potrf", 72e9},
                                              {"laswp", 0.4e9},   {"add", 3e9},    {"scale", 1e9},
                                              {"eliminate", 30e9}};
    const auto found = rates.find(task.kernel);
    return 5e-6 + task.flops / (found == rates.end() ? 109e9 : found->second);
  };
  for (const Graph& graph :
       {cholesky(cores(64), 16000), lu(cores(64), 16000), qr(cores(64), 16000)}) {
    BOOST_TEST(work(graph, seconds) / critical_path(graph, seconds) >= 50);
    BOOST_TEST_MESSAGE(graph.tasks.size()
                       << " tasks, work " << work(graph, seconds) << " s, critical path "
                       << critical_path(graph, seconds) << " s");
  }
}

BOOST_AUTO_TEST_CASE(on_a_gpu_a_panel_is_one_task) {
  const Graph swapped = lu(with_gpus(2), 32768);
  const Graph reflected = qr(with_gpus(2), 32768);
  BOOST_TEST(count(swapped, "getrf") == 16);
  BOOST_TEST(count(reflected, "geqrf") == 32);
  for (const Graph& graph : {swapped, reflected}) {
    BOOST_TEST(graph.tasks.size() < 1000U);
    BOOST_TEST(share_on(graph, 0) + share_on(graph, 1) == 1, boost::test_tools::tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(bytes_between_ranks_grow_as_the_square) {
  for (const auto factorization : {lu, qr}) {
    for (const Grid& grid : {Grid(1, 4), Grid(2, 2), Grid(4, 1)}) {
      const auto bytes = [&](Index n) {
        return static_cast<double>(
            factorization(cores(4), n, grid, {128, 128}).bytes_between_ranks);
      };
      // Doubling n takes n^3 to 8 times.
      BOOST_TEST(bytes(8192) / bytes(4096) < 4.3);
    }
  }
}

BOOST_AUTO_TEST_CASE(row_swaps_send_each_top_once_to_each_grid_row) {
  constexpr Index n = 4096;
  BOOST_TEST(lu(cores(4), n, {4, 1}, {128, 128}).bytes_between_ranks < 5 * n * n * sizeof(double));
}

BOOST_AUTO_TEST_CASE(a_small_result_of_a_long_product_uses_every_core) {
  const auto tall = Matrix<double>::unallocated(1000000, 100);
  const auto small = Matrix<double>::unallocated(100, 100);
  for (const Graph& graph :
       {record(cores(64), [&] { gemm(1, tall.transpose(), tall, 0, small); }),
        record(cores(64), [&] { syrk(Uplo::upper, 1, tall.transpose(), 0, small); })}) {
    BOOST_TEST(work(graph) / critical_path(graph) >= 64);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
