#include <boost/test/unit_test.hpp>

#include <tesela/machine.hpp>

#include <sstream>

#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

BOOST_FIXTURE_TEST_SUITE(usage, Folder)

BOOST_AUTO_TEST_CASE(every_command_has_help_with_an_example) {
  for (const std::string command :
       {"info", "solve", "bench", "bench cg", "profile", "graph", "simulate", "choose", "train",
        "predict fit", "predict job", "predict queue", "predict evaluate"}) {
    const std::string help = succeed(command + " --help").output;
    CHECK_MENTIONS(help, "\n  tesela " + command);
    CHECK_MENTIONS(help, "--json");
    std::istringstream lines(help);
    for (std::string line; std::getline(lines, line);) BOOST_TEST(line.size() <= 100U, line);
  }
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  check_fails("", "solve");
  check_fails("slove", "slove");
  check_fails("solve", "A or --random");
  check_fails("solve a.mtx --random 3", "excludes");
  check_fails("solve a.mtx -o ''", "the file name is empty");
  check_fails("solve --random 0", "--random");
  check_fails("solve a.mtx --method guess", "cholesky");
  check_fails("bench potrf", "--n");
  check_fails("bench potrf --n 10,-1", "-1");
  check_fails("bench potrf --n 10 --type q", "s,d,c,z");
  check_fails("bench gels --n 10 --aspect nan", "--aspect");
  check_fails("bench nothing --n 10", "potrf");
}

BOOST_AUTO_TEST_CASE(mistakes_in_the_arguments_have_their_own_status) {
  for (const char* arguments :
       {"solve --random 5 -o - --json", "graph potrf --n 5 -o - --json", "graph solve --n 5",
        "choose solve --n 5", "simulate g.json --workers 2 --schedule - --gantt -",
        "simulate g.json --workers 2 --threads 2", "profile --network -o a.json",
        "graph potrf --n 5 --machine a.json -o a.json", "choose potrf --n 5 --machine ''"}) {
    BOOST_TEST(run(arguments).status == 2, arguments);
  }
  BOOST_TEST(run("solve absent.mtx").status == 1);
}

BOOST_AUTO_TEST_CASE(every_report_names_its_format) {
  for (const char* arguments :
       {"info", "solve --random 5", "bench potrf --n 5 --repeat 1 --no-gemm", "bench cg --n 3",
        "graph potrf --n 5 -o g.json", "simulate g.json --workers 2",
        "choose potrf --n 5 --machine h100-node"}) {
    const Outcome outcome = succeed(arguments + std::string(" --json"));
    BOOST_TEST(outcome.text("/format").starts_with("tesela-"), arguments);
    BOOST_TEST(outcome.number("/format_version") == 1, arguments);
  }
}

BOOST_AUTO_TEST_CASE(a_report_gives_way_to_a_file_on_standard_output) {
  const Outcome recorded = succeed("graph potrf --n 300 --tile 100 -o -");
  CHECK_MENTIONS(recorded.errors, "10 tasks");
  put("g.json", recorded.output);
  const Outcome simulated = succeed("simulate - --workers 2 --schedule - <g.json");
  BOOST_TEST(simulated.output.starts_with("task,worker"));
  CHECK_MENTIONS(simulated.errors, "makespan");
}

BOOST_AUTO_TEST_CASE(a_name_cannot_steer_the_terminal) {
  put("node.json", R"({"format": "tesela-profile", "version": 1, "name": "a\u001b[2J",
                       "devices": [{"name": "cpu", "workers": 1}]})");
  CHECK_MENTIONS(succeed("profile --show node.json").output, "a?[2J");
  check_fails("choose potrf --n 5 --machine node.json", "a?[2J");
}

BOOST_AUTO_TEST_CASE(info_shows_the_machine) {
  const Machine expected = machine();
  const Outcome outcome = succeed("info --json", "TESELA_THREADS=1");
  BOOST_TEST(outcome.number("/cpu/cores") == 1);
  BOOST_TEST(outcome.text("/cpu/kernels") == expected.cpu_kernels);
  BOOST_TEST(outcome.length("/gpus") == std::ssize(expected.gpus));
  BOOST_TEST(outcome.number("/integer_bits/drop_in") == 32);
  const std::string text = succeed("info").output;
  CHECK_MENTIONS(text, expected.gpus.empty() ? expected.cpu_kernels : expected.gpus[0].name);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
