#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

constexpr auto nvidia_routines = "gemm herk syrk trsm potrf potrs posv getrf getrs gesv geqrf";

/// Checks that each point has Tesela's right result and a peer's, and their ratio.
void check_pairs(const Outcome& outcome, int points) {
  BOOST_REQUIRE_EQUAL(outcome.length("/points"), points);
  // Each look-up parses the output, so a sample will do: a wrong result fails the command.
  for (int k = 0; k < points; k += 5) {
    const std::string path = fmt::format("/points/{}/contenders", k);
    BOOST_REQUIRE_GE(outcome.length(path), 2);
    BOOST_TEST(outcome.text(path + "/0/name") == "tesela");
    BOOST_TEST(outcome.number(path + "/1/error") > 0);
    BOOST_TEST(outcome.number(path + "/1/error") < 1e-5);
    BOOST_TEST(outcome.number(path + "/1/speedup") ==
               outcome.number(path + "/1/median_seconds") /
                   outcome.number(path + "/0/median_seconds"));
  }
}

Outcome run_faulty(const std::string& arguments, const std::string& prefix = "") {
  Outcome outcome = run(
      fmt::format("bench {} --n 20 --repeat 1 --json --peer '{}'", arguments, FAULTY_PEER), prefix);
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(outcome.number("/points/0/contenders/0/runs") > 0);
  return outcome;
}

BOOST_FIXTURE_TEST_SUITE(bench, Folder)

BOOST_AUTO_TEST_CASE(a_table_without_peers) {
  const std::string table = succeed("bench potrf --n 1,030 --type z --repeat 2").output;
  CHECK_MENTIONS(table, "potrf           z    lower          30  host    tesela");
}

BOOST_AUTO_TEST_CASE(every_check_sees_a_wrong_result) {
  const Outcome outcome = run_faulty("all", "TESELA_THREADS=3 OPENBLAS_CORETYPE=Haswell");
  const long points = outcome.length("/points");
  BOOST_TEST(points > 40);
  for (long k = 0; k < points; ++k) {
    const std::string path = fmt::format("/points/{}", k);
    const std::string routine = outcome.text(path + "/routine");
    if (routine == "log_determinant") {
      BOOST_TEST(outcome.length(path + "/contenders") == 1);
    } else {
      CHECK_MENTIONS(outcome.text(path + "/contenders/1/failure"), "wrong result");
    }
  }
  CHECK_MENTIONS(outcome.errors, "threads 3, core type free");
}

BOOST_AUTO_TEST_CASE(a_peer_sits_out_an_extension_that_it_lacks) {
  const Outcome outcome =
      succeed(fmt::format("bench transpose --n 5 --type z --json --peer '{}'", FAULTY_PEER));
  CHECK_MENTIONS(outcome.text("/points/0/contenders/1/sits_out"), "has no zomatcopy_");
}

BOOST_AUTO_TEST_CASE(shapes_and_other_names) {
  const std::string table = succeed("bench gels orglq --n 10 --repeat 1").output;
  CHECK_MENTIONS(table, "20x10");
  CHECK_MENTIONS(table, "orglq");
  CHECK_MENTIONS(succeed("bench getrf --n 10 --aspect 0.25 --repeat 1").output, "10x40");
}

BOOST_AUTO_TEST_CASE(a_failing_peer_does_not_end_the_sweep) {
  const Outcome outcome = run_faulty("potrf --type s,c,z");
  CHECK_MENTIONS(outcome.errors, "its process died");
  CHECK_MENTIONS(outcome.errors, "info = 3");
  CHECK_MENTIONS(outcome.errors, "has no zpotrf_");
}

BOOST_AUTO_TEST_CASE(the_impossible_is_refused_before_any_timing) {
  check_fails("bench potrf --n 10 --peer ./absent.so", "cannot load the peer ./absent.so");
  check_fails("bench potrf --n 10,2000000000", "GiB of memory");
  check_fails("bench potrf --n 10 --memory device", "need a GPU");
}

BOOST_AUTO_TEST_SUITE_END()

// CTest registers these only where their peer is.

BOOST_FIXTURE_TEST_CASE(bench_beside_lapack, Folder, *boost::unit_test::disabled()) {
  const std::string beside =
      fmt::format("--n 37 --nrhs 3 --repeat 1 --no-gemm --json --peer '{}'", variable("TEST_PEER"));
  // The peer's results pass the same checks as Tesela's, or the command fails.
  succeed("bench all --type s,z --aspect 2.5 " + beside);
  succeed("bench all --type d,c --aspect 0.4 --uplo upper " + beside);
  succeed("bench gemm getrf gels dsposv --interface drop-in " + beside);
  const Outcome outcome = succeed("bench potrf getrf --uplo lower,upper -o a.svg " + beside);
  CHECK_MENTIONS(get("a.svg"), ">Speedup over the fastest peer<");
  check_pairs(outcome, 3);
  CHECK_MENTIONS(outcome.errors, "of 3 points. The lowest speedups");
}

BOOST_FIXTURE_TEST_CASE(bench_beside_cusolver, Folder, *boost::unit_test::disabled()) {
  const Outcome outcome =
      succeed(fmt::format("bench {} --n 37 --nrhs 3 --type s,z --uplo upper --memory "
                          "host,pinned,device --repeat 1 --json",
                          nvidia_routines));
  check_pairs(outcome, 11 * 2 * 3);
  BOOST_TEST(outcome.text("/points/0/contenders/1/name") == "cuBLAS");
  BOOST_TEST(outcome.text("/points/41/contenders/1/name") == "cuSOLVER");
  check_pairs(succeed("bench potrf --n 37 --type d,c --repeat 1 --json"), 2 * 2);
  succeed("bench all --n 20 --memory device --repeat 1");
}

}  // namespace
}  // namespace tesela::test
