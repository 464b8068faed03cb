// One rank has the fault. All must return, and all or none with an error.

#include <boost/test/unit_test.hpp>

#include <tesela/mpi.hpp>

#include "tests/faults/sweep.hpp"

namespace tesela::faults {
namespace {

struct MpiSession {
  MpiSession() { MPI_Init(nullptr, nullptr); }
  static void teardown() { MPI_Finalize(); }
};

/// It also shows that no rank is still inside Tesela.
int ranks_where(bool holds) {
  int count = holds ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return count;
}

Scenario on_all_ranks(std::string_view routine, int gpus = 0) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const Settings chosen{.threads = gpus > 0 ? 0 : 1,
                        .gpus = gpus,
                        .gpu_memory = {},
                        .tile = TileShape{16, 16},
                        .direct_below = 0,
                        .mixed_precision = true};
  configure(chosen);
  // Rows are swapped between ranks on a tall grid alone.
  const int rows = routine == "gesv" ? size : 1;
  return {routine, chosen, Place::grid, make_grid(MPI_COMM_WORLD, rows, size / rows)};
}

/// Returns how many faults ended in errors.
int sweep_on_one_rank(const Scenario& scenario, const Sweep& sweep) {
  static int turn = 0;
  const Grid& grid = scenario.grid;
  const int victim = turn++ % grid.size();
  for (int run = 0; run < 2; ++run) BOOST_TEST(attempt(scenario).problem == "");
  Census counted = census();
  MPI_Bcast(&counted, sizeof(counted), MPI_BYTE, victim, MPI_COMM_WORLD);
  int errors = 0;
  const std::vector<Fault> faults = choose_faults(counted, sweep);
  for (const Fault& fault : faults) {
    const Result result = attempt_and_recover(scenario, grid.rank() == victim ? fault : Fault());
    const int failed = ranks_where(result.error.has_value());
    const int struck = ranks_where(result.struck);
    BOOST_TEST_CONTEXT(describe(scenario, fault) << " on rank " << victim) {
      BOOST_TEST(result.problem == "");
      BOOST_TEST((failed == 0 || (failed == grid.size() && struck == 1)));
      // In cg another rank may notice before the one that has failed.
      if (result.error && grid.rank() != victim && scenario.routine != "cg")
        BOOST_TEST(result.error->starts_with("on rank " + std::to_string(victim)), *result.error);
    }
    errors += failed > 0 ? 1 : 0;
  }
  if (grid.rank() == 0)
    BOOST_TEST_MESSAGE(faults.size() << " faults tried, " << errors << " errors");
  return errors;
}

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(MpiSession);

BOOST_AUTO_TEST_SUITE(ranks)

BOOST_AUTO_TEST_CASE(an_allocation_fails) {
  watch_host();
  std::vector<std::string_view> routines = dense_routines();
  routines.emplace_back("cg");
  for (const std::string_view routine : routines) {
    const Scenario scenario = on_all_ranks(routine);
    sweep_on_one_rank(scenario, {Span::once, 8});
    BOOST_TEST(sweep_on_one_rank(scenario, {Span::from_then_on, 3, false, {"operator new"}}) > 0);
  }
}

// The others fill their windows with messages too long to be sent ahead, and wait.
BOOST_AUTO_TEST_CASE(a_rank_gives_up_a_long_graph) {
  watch_host();
  Scenario scenario = on_all_ranks("posv");
  scenario.order = 1100;
  scenario.settings.tile = TileShape{32, 32};
  for (const Span span : {Span::once, Span::from_then_on}) {
    const Result result = attempt(
        scenario, scenario.grid.rank() == 1 ? Fault::of("operator new", 5000, span) : Fault());
    BOOST_TEST(result.problem == "");
    BOOST_TEST(ranks_where(result.error.has_value()) == scenario.grid.size());
  }
  const Result next = attempt(scenario);
  BOOST_TEST((!next.error && next.problem.empty()));
}

BOOST_AUTO_TEST_CASE(a_refused_call_spares_those_in_flight) {
  const Grid grid = on_all_ranks("posv").grid;
  const Matrix<double> a(grid, 64, 64);
  generate(positive_definite_entries<double>(64, 2), a);
  Future factored = async::potrf(Uplo::lower, a);
  BOOST_CHECK_THROW(gemm(1, a, a, 0, a), Error);
  BOOST_TEST(factored.wait() == 0);
}

BOOST_AUTO_TEST_CASE(a_call_may_outlive_mpi) {
  const Matrix<double> a(on_all_ranks("posv").grid, 64, 64);
  generate(positive_definite_entries<double>(64, 2), a);
  static const Future unfinished = async::potrf(Uplo::lower, a);
  BOOST_CHECK_THROW(stop(), Error);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(ranks_with_gpus)

BOOST_AUTO_TEST_CASE(a_call_fails) {
  watch_cuda();
  int errors = 0;
  for (const std::string_view routine : {"posv", "gesv", "solve", "cg"})
    errors += sweep_on_one_rank(on_all_ranks(routine, 1), {Span::once, 4});
  BOOST_TEST(errors > 0);
}

BOOST_AUTO_TEST_CASE(a_rank_loses_its_gpu_and_goes_on_with_cores) {
  watch_cuda();
  const Scenario scenario = on_all_ranks("gesv", 1);
  const Fault loss = Fault::of("cublasDgemm", 1, Span::devices_lost);
  const Result result = attempt_and_recover(scenario, scenario.grid.rank() == 1 ? loss : Fault());
  BOOST_TEST(result.problem == "");
  BOOST_TEST(result.error.has_value());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::faults
