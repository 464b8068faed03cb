// The edge cases that `tesela solve` can be given. These run alone and under a launcher.

#include "tests/perf/command.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include <tesela/test_matrices.hpp>

#include "interfaces/io/matrix_market.hpp"
#include "tests/support/dense.hpp"

namespace tesela::test {
namespace {

/// The command inherits the settings, so its calls are tasks on tiles of the order given.
struct SmallTiles : Folder {
  SmallTiles() { setenv("TESELA_DIRECT_BELOW", "0", 1); }
  ~SmallTiles() {
    for (const char* name : {"TESELA_DIRECT_BELOW", "TESELA_TILE"}) unsetenv(name);
  }

  static std::string command_for(const Dense& a, int tile, const std::string& method) {
    setenv("TESELA_TILE", std::to_string(tile).c_str(), 1);
    std::string text =
        fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", a.rows(), a.cols());
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) text += fmt::format("{}\n", a(i, j).real());
    }
    return "solve -o x.mtx --method " + method + " " + put("a.mtx", text);
  }

  /// Without a file of right-hand sides, the solution is all ones.
  static void check_solves(const Dense& a, int tile, const std::string& method,
                           const std::string& prefix = "") {
    const Outcome outcome = succeed(command_for(a, tile, method) + " --json", prefix);
    const std::vector<double> entries = io::MatrixMarketReader("x.mtx").read<double>().values;
    BOOST_REQUIRE(std::ssize(entries) == a.cols());
    const Dense x(a.cols(), 1, [&](Index i, Index /*j*/) { return entries[i]; });
    BOOST_TEST((a * (x - filled(a.cols(), 1, 1))).norm() <= 1e-15 * a.norm() * x.norm(),
               method << " of order " << a.cols());
    if (rank_count() == 1) BOOST_TEST(outcome.errors == "");
  }
};

BOOST_FIXTURE_TEST_SUITE(solve_edge_cases, SmallTiles)

BOOST_AUTO_TEST_CASE(a_bad_pivot_is_named) {
  Dense a = minimum_matrix(8);
  a(4, 4) -= 1;
  check_fails(command_for(a, 3, "cholesky"), "pivot 5");
  // Scaling sees this before anything is factored.
  a(7, 7) = -8;
  check_fails(command_for(a, 3, "cholesky"), "diagonal entry 8");
  check_fails(command_for(filled(3, 3, 1), 2, "lu"), "pivot 2");
}

BOOST_AUTO_TEST_CASE(nan_is_refused) {
  check_fails(command_for(filled(8, 8, nan), 3, "lu"), "a.mtx");
}

BOOST_AUTO_TEST_CASE(small_sizes_are_right) {
  for (Index n = 0; n <= 13; ++n) {
    // Ranks are slow to start. At these two sizes, most of them hold nothing.
    if (rank_count() == 1 || n == 1 || n == 3) check_solves(minimum_matrix(n), 4, "cholesky");
  }
}

BOOST_AUTO_TEST_CASE(any_scale_and_condition_is_stable) {
  for (const auto& [condition, scale] : {std::pair{10.0, 1e-200}, {10, 1e200}, {1e14, 1}}) {
    check_solves(scale * Dense(25, 10, conditioned_entries<double>(25, 10, condition)), 8, "qr");
    if (rank_count() > 1) continue;
    check_solves(scale * Dense(20, 20, positive_definite_entries<double>(20, condition)), 8, "auto",
                 "TESELA_MIXED_PRECISION=1");
  }
}

BOOST_AUTO_TEST_CASE(needs_few_resources) {
  check_solves(minimum_matrix(72), 16, "auto", "env -i HOME=/proc TESELA_DIRECT_BELOW=0");
  // A third of the matrix, and less than a tile.
  for (const char* memory : {"TESELA_GPU_MEMORY=13K", "TESELA_GPU_MEMORY=1000"})
    check_solves(minimum_matrix(72), 16, "cholesky", memory);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
