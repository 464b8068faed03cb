// The axes of `tesela bench`, and its files.

#include <fmt/core.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <csignal>

#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

Outcome sweep(const std::string& arguments, const std::string& prefix = "") {
  return succeed("bench --repeat 1 --no-gemm --json " + arguments, prefix);
}

/// A JSON file, to be read as a command's output is.
Outcome stored(const std::string& path) { return {.output = Folder::get(path), .errors = ""}; }

/// A whole number of each point's, in order.
std::string column(const Outcome& outcome, const std::string& field) {
  std::string values;
  for (long k = 0, points = outcome.length("/points"); k < points; ++k) {
    values += fmt::format("{:.0f} ", outcome.number(fmt::format("/points/{}/{}", k, field)));
  }
  return values;
}

BOOST_FIXTURE_TEST_SUITE(sweeps, Folder)

BOOST_AUTO_TEST_CASE(lists_and_ranges) {
  BOOST_TEST(column(sweep("potrf --n 1:2,10:25:10,3:12:x2"), "n") == "1 2 10 20 3 6 12 ");
  // potrf has one shape and no right-hand side.
  const Outcome outcome = sweep("gels potrf --n 4 --aspect 1,8 --nrhs 1,2");
  BOOST_TEST(column(outcome, "rows") == "4 4 32 32 4 ");
  BOOST_TEST(outcome.number("/points/3/nrhs") == 2);
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  check_fails("bench potrf --n 5:1", "ends before it starts");
  check_fails("bench potrf --n 1:8:x1", "from 2");
  check_fails("bench potrf --n 1:1000000", "give it a step");
  check_fails("bench potrf --n 1:1000 --tile 1:1000", "more than 100000 points");
  check_fails("bench potrf --n 9 --grid 2", "such as 2x3");
  check_fails("bench potrf --n 9 --scheduler best", "priority, fifo");
  check_fails("bench potrf --n 9 --gpus 1", "--gpus is 1");
  check_fails("bench dsgesv --n 9 --type s", "take types d and z");
  check_fails("bench potrf --n 9 -o results.txt", ".csv, .json, .html or .svg");
  check_fails("bench potrf --n 9 -o absent/results.csv", "absent/results.csv");
}

BOOST_AUTO_TEST_CASE(rates_are_shares_of_the_reference_gemm) {
  const Outcome outcome = succeed("bench geqrf --n 10,20 --aspect 8 --repeat 2 --json");
  BOOST_TEST(outcome.number("/format_version") == 1);
  BOOST_REQUIRE_EQUAL(outcome.length("/references"), 1);
  BOOST_TEST(outcome.number("/references/0/n") == 40);
  const std::string ours = "/points/0/contenders/0/";
  BOOST_TEST(
      outcome.number(ours + "gemm_share") ==
          outcome.number(ours + "gflops") / outcome.number("/references/0/contenders/0/gflops"),
      boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(tiles_and_the_scheduler_reach_the_library) {
  sweep("potrf --n 80 --tile 16 --threads 1 --scheduler fifo --interface drop-in",
        "TESELA_DIRECT_BELOW=0 TESELA_TRACE=trace.json");
  // In the order of submission, each step has fewer tasks than the one before.
  const std::string lanes = get("trace.json");
  std::istringstream trace(lanes.substr(lanes.find("core 0")));
  std::vector<int> steps;
  for (std::string line; steps.size() < 5 && std::getline(trace, line);) {
    if (line.find(R"("name": "potrf")") != std::string::npos) steps.push_back(0);
    if (!steps.empty()) ++steps.back();
  }
  BOOST_TEST(steps == (std::vector{15, 10, 6, 3, 1}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(every_scheduler_gives_right_results) {
  const Outcome outcome =
      sweep("gesv --n 70 --tile 16 --scheduler priority,fifo,eager,lws", "TESELA_DIRECT_BELOW=0");
  BOOST_TEST(outcome.text("/points/3/scheduler") == "lws");
  BOOST_TEST(outcome.number("/points/3/contenders/0/error") > 0);
}

BOOST_AUTO_TEST_CASE(the_best_settings_are_named) {
  const Outcome outcome = sweep("potrf --n 40 --tile 4,40,8", "TESELA_DIRECT_BELOW=0");
  const auto seconds = [&](int point) {
    return outcome.number(fmt::format("/points/{}/contenders/0/median_seconds", point));
  };
  const int best = std::ranges::min({0, 1, 2}, {}, seconds);
  CHECK_MENTIONS(outcome.errors, "best settings:\npotrf d lower 40x40 host: tesela");
  CHECK_MENTIONS(outcome.errors, fmt::format("tile {}, scheduler auto",
                                             outcome.text(fmt::format("/points/{}/tile", best))));
}

BOOST_AUTO_TEST_CASE(peers_get_the_threads) {
  const Outcome outcome =
      run(fmt::format("bench potrf --n 9 --threads 1,3 --repeat 1 --peer '{}'", FAULTY_PEER));
  CHECK_MENTIONS(outcome.errors, "threads 1,");
  CHECK_MENTIONS(outcome.errors, "threads 3,");
}

BOOST_AUTO_TEST_CASE(one_chart_has_a_line_for_each_routine_and_setting) {
  sweep("potrf getrf --n 4,8,16 --type s,d -o rates.svg");
  const std::string rates = get("rates.svg");
  BOOST_TEST(rates.starts_with("<svg xmlns="));
  for (const char* text : {">potrf, s<", ">getrf, d<", ">GFLOP/s<", ">16<"})
    CHECK_MENTIONS(rates, text);
  sweep("transpose --n 4,8 -o times.svg");
  CHECK_MENTIONS(get("times.svg"), ">Milliseconds");
}

BOOST_AUTO_TEST_CASE(a_peer_s_name_stays_text) {
  std::filesystem::create_symlink(FAULTY_PEER, R"(=<b>,"x".so)");
  const Outcome outcome = succeed(
      R"(bench transpose --n 4,8 --type z --peer './=<b>,"x".so' -o a.csv -o a.html -o a.json)");
  const std::string csv = get("a.csv");
  BOOST_TEST(csv.starts_with("routine,type,"));
  BOOST_TEST(std::ranges::count(csv, '\n') == 5);
  CHECK_MENTIONS(csv, R"(,"'=<b>,""x"".so",)");
  BOOST_TEST(stored("a.json").text("/points/1/contenders/1/name") == R"(=<b>,"x".so)");
  const std::string page = get("a.html");
  CHECK_MENTIONS(page, "=&#60;b&#62;,&#34;x&#34;.so");
  CHECK_MENTIONS(page, "<circle");
  for (const char* absent : {"<b>", "<script", "href=", "src=", "url("}) {
    BOOST_TEST(page.find(absent) == std::string::npos, absent);
  }
}

BOOST_AUTO_TEST_CASE(finished_points_outlive_a_signal) {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const Outcome outcome =
        run(fmt::format(
                "bench laset --n 9 --type d,s,z --repeat 1 --peer '{0}' -o {1}.json -o {1}.html",
                FAULTY_PEER, signal),
            fmt::format("SLASET_SIGNAL={} exec env", signal));
    BOOST_TEST(outcome.status == -1);
    BOOST_TEST(stored(fmt::format("{}.json", signal)).length("/points") == 1);
    CHECK_MENTIONS(get(fmt::format("{}.html", signal)), "Incomplete: 1 of 3 points");
    if (signal != SIGKILL) CHECK_MENTIONS(outcome.errors, "interrupted after 1 of 3 points");
  }
}

BOOST_AUTO_TEST_SUITE_END()

// CTest registers these only where what they need is.

BOOST_FIXTURE_TEST_CASE(sweep_on_grids, Folder, *boost::unit_test::disabled()) {
  const std::string on_grids = fmt::format("--n 50 --block 8 --launcher '{}' --scalapack '{}' ",
                                           variable("TEST_MPIEXEC"), variable("TEST_SCALAPACK"));
  const Outcome outcome = sweep(on_grids + "getrf geqrf --grid 2x1 --interface drop-in",
                                "TESELA_DIRECT_BELOW=0 TESELA_LOG=1");
  BOOST_TEST(outcome.number("/points/0/contenders/1/error") > 0);
  BOOST_TEST(outcome.number("/points/1/contenders/1/speedup") > 0);
  CHECK_MENTIONS(outcome.errors, "tesela: pdgetrf calls=");
  BOOST_TEST(sweep(on_grids + "posv --grid 1x2").number("/points/0/contenders/0/error") > 0);

  const Outcome unlaunched = run("bench potrf --n 9 --grid 1x2 --block 4 --launcher ./absent");
  BOOST_TEST(unlaunched.status == 1);
  CHECK_MENTIONS(unlaunched.errors, "cannot run ./absent");
}

BOOST_FIXTURE_TEST_CASE(sweep_on_gpus, Folder, *boost::unit_test::disabled()) {
  const Outcome outcome = sweep("potrf --n 40 --memory host --gpus 0,1 --scheduler fifo,lws");
  BOOST_TEST(outcome.length("/points/0/contenders") == 1);
  BOOST_TEST(outcome.number("/points/1/contenders/0/runs") > 0);
  BOOST_TEST(outcome.text("/points/2/contenders/2/name") == "cuSOLVER triangle");
  CHECK_MENTIONS(outcome.text("/points/3/contenders/0/sits_out"), "--gpus 0");

  const Outcome solvers = sweep("least_squares solve --n 20 --nrhs 2 --memory device");
  BOOST_TEST(solvers.number("/points/0/contenders/1/error") > 0);
  BOOST_TEST(solvers.text("/points/1/contenders/3/name") == "cuSOLVER IRS FP16");
  BOOST_TEST(solvers.number("/points/1/contenders/3/error") > 0);
}

}  // namespace
}  // namespace tesela::test
