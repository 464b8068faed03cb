// What the commands read: input past the limits, input that once broke a reader, and the files of
// the first release.

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include <tesela/simulator/files.hpp>

#include "interfaces/io/output_file.hpp"
#include "runtime/tuning.hpp"
#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr const char* cap = "";  // the sanitizer reserves terabytes
#else
constexpr const char* cap = "prlimit --as=4294967296";
#endif

const std::string simulate = "simulate - --workers 2";
const std::string fit = "predict fit - -o m";
const std::string model = VERSION_1_FOLDER "/jobs.model.gz";

/// `source` is a shell command, whose output may have no end.
void check_refused(const std::string& source, const std::string& arguments,
                   const std::string& cause) {
  const Outcome outcome = run(arguments, fmt::format("({}) | {}", source, cap));
  BOOST_TEST_INFO_SCOPE(source << " | " << arguments);
  BOOST_TEST(outcome.status == 1);
  CHECK_MENTIONS(outcome.errors, cause);
}

std::string endless(const std::string& start, const std::string& line) {
  return fmt::format("printf '{}'; yes '{}'", start, line);
}

/// A command that prints `text`.
std::string given(const std::string& text) { return "cat " + Folder::put("given", text); }

std::string numbered(const char* format, int count) {
  std::string text;
  for (int k = 0; k < count; ++k) text += fmt::format(fmt::runtime(format), k);
  return text;
}

BOOST_FIXTURE_TEST_SUITE(limits, Folder)

BOOST_AUTO_TEST_CASE(endless_zeros_are_refused) {
  put("g.stg", "1\n0 1 0\n");
  const std::pair<std::string, const char*> cases[] = {
      {"solve -", "longer than 64 MiB"},
      {simulate, "not a graph"},
      {"simulate g.stg --machine /dev/stdin", "at most 64 MiB"},
      {"simulate g.stg --workers 1 --scheduler gnn --model /dev/stdin", "at most 64 MiB"},
      {"profile --import /dev/stdin -o p.json", "longer than 64 MiB"},
      {fit, "not text"},
      {"predict job -", "not a model"},
      {"predict job " + model + " -", "longer than 64 MiB"}};
  for (const auto& [arguments, cause] : cases) check_refused("cat /dev/zero", arguments, cause);
}

BOOST_AUTO_TEST_CASE(endless_text_that_gives_nothing_is_refused) {
  const std::string filler(200, ' ');
  const char* const nothing = "64 MiB of it in a row";
  check_refused(endless("%%%%MatrixMarket matrix array real general\n", '%' + filler), "solve -",
                nothing);
  check_refused(endless("1\n", '#' + filler), simulate, nothing);
  check_refused(endless("JobId: 1\n", "Name: a" + filler), simulate, nothing);
  check_refused(endless("{\"tasks\": [", filler), simulate, nothing);
  check_refused(endless("digraph { a [label=\"", filler), simulate, "name no node");
  check_refused(endless("<adag>", filler), simulate, "at most 256 MiB");
  check_refused(endless("id,time\n", "a,b,c" + filler), fit, nothing);
  check_refused(endless("id,time\n1,\"", filler), fit, "quote is never closed");
  check_refused(endless("tesela-predict-model 1\n", filler), "predict job -", "at most 256 MiB");
  check_refused(endless("#!/bin/sh\n", "#SBATCH -N 1"), "predict job " + model + " -", "#SBATCH");
}

BOOST_AUTO_TEST_CASE(a_gzip_bomb_is_refused) {
  io::write_file("start.gz", "%%MatrixMarket matrix array real general\n");
  io::write_file("more.gz", std::string(1 << 22, ' ') + '\n');
  check_refused("cat start.gz; while cat more.gz; do :; done", "solve -", "64 MiB of it in a row");
}

BOOST_AUTO_TEST_CASE(huge_sizes_are_refused) {
  const std::string banner = "%%MatrixMarket matrix ";
  check_refused(given(banner + "array real general\n2000000000 2000000000\n"), "solve -", "memory");
  check_refused(given(banner + "coordinate real general\n9 9 9000000000000000000\n"), "solve -",
                "memory");
  check_refused(given("20000001\n"), simulate, "0 to 20000000");
  check_refused(given(numbered("c{},", 20'000) + "time\n"), fit, "over 16384 columns");
  check_refused(given("{" + numbered("\"{}\": 0, ", 5000)), simulate, "over 4096 fields");
  check_refused(given("digraph {" + numbered("a [x{}=1] ", 5000)), simulate, "attributes");
}

BOOST_AUTO_TEST_CASE(deep_nesting_is_refused_or_harmless) {
  put("g.stg", "1\n0 1 0\n");
  for (const char* level : {"[", "{\"a\":"}) {
    for (const std::string& arguments :
         {simulate, fit, std::string("simulate g.stg --machine /dev/stdin"),
          std::string("simulate g.stg --workers 1 --scheduler gnn --model /dev/stdin")}) {
      check_refused(endless("{\"a\":", level) + " | head -n 200000", arguments, "over 64 deep");
    }
  }
  check_refused(endless("digraph ", "{ a"), simulate, "over 32 deep");

  std::string entities = "<!DOCTYPE adag [<!ENTITY e0 'laugh'>";
  for (int k = 0; k < 40; ++k) entities += fmt::format("<!ENTITY e{0} '&e{1};&e{1};'>", k + 1, k);
  put("g.dax", entities + "]><adag><job id='&e40;' runtime='1'/>" + numbered("<a>", 200'000) +
                   numbered("</a>", 200'000) + "</adag>");
  succeed("simulate g.dax --workers 1 --schedule s.csv", cap);
  CHECK_MENTIONS(get("s.csv"), "\"&e40;\",0,0,1");
}

BOOST_AUTO_TEST_CASE(a_long_line_is_read) {
  constexpr int parents = 200'000;
  put("g.stg", "1\n" + numbered("{} 1 0\n", parents) + fmt::format("{0} 1 {0}", parents) +
                   numbered(" {}", parents));
  BOOST_TEST(succeed("simulate g.stg --workers 2 --json", cap).number("/critical_path") == 2);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(odd_input, Folder)

simulator::TaskGraph parse(const std::string& text) {
  return simulator::read_graph(Folder::put("graph", text));
}

BOOST_AUTO_TEST_CASE(a_refused_dot_file_leaves_nothing_for_the_next) {
  for (const std::string& text :
       {std::string("digraph { a /* b"), std::string("digraph { \"a"),
        std::string("digraph { a } digraph { b }"), "digraph { a [label=" + std::string(9000, '<'),
        "digraph " + std::string(100, '{') + " a -> b"}) {
    BOOST_CHECK_THROW(parse(text), Error);
    BOOST_TEST(parse("digraph { x -> y }").name(1) == "y");
  }
}

BOOST_AUTO_TEST_CASE(no_name_breaks_out_of_its_quotes_in_dot) {
  simulator::TaskGraph graph = parse("2\n0 1 0\n1 1 1 0\n");
  graph.names = {R"(a\"; b; "c)", "d\\\ne\\"};
  write_graph(graph, "names.dot");
  BOOST_TEST(simulator::read_graph("names.dot").tasks.size() == 2);
}

BOOST_AUTO_TEST_CASE(case_and_order_do_not_matter_in_a_graph) {
  for (const char* text :
       {"DiGraph { a [TIME=2]; a -> b [Size=40] }",
        "JOBID : a\nstarttime: 1\nENDTIME:\t3\nhandles: 1\nmodes: rw\nsizes: 40\n",
        "<adag><job id='a' runtime=' 2 '><uses file='f' link='OUTPUT' size='40'/></job></adag>",
        R"({"tasks": [{"kind": 0, "time": 2, "reads": [0]}], "data": [{"bytes": 40}],
            "kinds": [{}], "unit": "S", "version": 1, "format": "tesela-graph"})"}) {
    BOOST_TEST_INFO_SCOPE(text);
    const simulator::TaskGraph graph = parse(text);
    BOOST_TEST(graph.tasks.at(0).time.value_or(0) == 2);
    BOOST_TEST(graph.data.at(0).bytes == 40);
  }
}

BOOST_AUTO_TEST_CASE(a_key_with_a_slash_is_no_path) {
  BOOST_TEST(parse(R"({"workflow": {"tasks/files": {"link": "output"}}})").data.empty());
}

BOOST_AUTO_TEST_CASE(a_brace_in_a_comment_opens_no_object) {
  for (const char* text : {"/*/ { */ 5 5", "//\r\"a\"\n{}", "//\r[{}]\n{}"})
    BOOST_CHECK_THROW(parse(text), Error);
}

BOOST_AUTO_TEST_CASE(extreme_figures_are_safe) {
  BOOST_TEST(parse("JobId: 1\nMPIRank: 1e9\n").ranks() == 1'000'000);
  put("tiny.stg", "1\n0 5e-324 0\n");
  succeed("simulate tiny.stg --workers 1 --gantt g.html", cap);
  put("huge.json", R"({"format": "tesela-graph", "version": 1, "tasks": [{"kernel": "gemm",
      "type": "z", "m": 2e9, "n": 2e9, "k": 2e9, "flops": 6.4e28}]})");
  BOOST_TEST(succeed("simulate huge.json --machine h100-node --json").number("/makespan") > 1e14);
  put("quick.json", R"({"format": "tesela-profile", "version": 1, "name": "n", "devices": [
      {"name": "cpu", "workers": 2}, {"name": "gpu0", "workers": 1}], "kernels": [
      {"device": "cpu", "kernel": "gemm", "type": "d", "busy": 1, "flops": 1e9, "seconds": 1, "source": "measured"},
      {"device": "gpu0", "kernel": "gemm", "type": "d", "busy": 1, "flops": 1e9, "seconds": 1e-306, "source": "measured"}]})");
  put("two.dot", R"(digraph { a [size="1e9"]; b [size="1e9"]; a -> b })");
  const Outcome quick = succeed("simulate two.dot --machine quick.json --scheduler all --json");
  BOOST_TEST(quick.number("/schedulers/0/makespan") <= 2.01);
  put("brief.csv", "id,user,state,nodes,timelimitraw\n1,ann,PENDING,1,5e-320\n");
  BOOST_TEST(
      succeed("predict queue " + model + " brief.csv --nodes 1 --json").number("/jobs/0/end") < 1);
}

BOOST_AUTO_TEST_CASE(a_reduction_takes_as_long_as_reading_its_operand) {
  const double reading = 7000.0 * 7000 * 8 / 307.2e9;
  const Outcome outcome = succeed("choose lange --n 7000 --machine h100-node --gpus 0 --json");
  BOOST_TEST(outcome.number("/machines/0/seconds") >= reading);
}

BOOST_AUTO_TEST_CASE(a_file_of_lone_returns_is_not_one_line) {
  check_refused(given("Control: WontUse\r\rJobId: 1\r"), simulate, "LF or CRLF");
  check_refused(given("#!/bin/sh\r#SBATCH -N 4\r"), "predict job " + model + " -", "LF or CRLF");
}

BOOST_AUTO_TEST_CASE(settings_and_tuning) {
  succeed("solve --random 4",
          "TESELA_TILE=auto TESELA_GPU_MEMORY=AUTO TESELA_SCHEDULER=auto "
          "TESELA_DIRECT_BELOW=0");
  const Outcome padded = run("info", "TESELA_THREADS=\"$(printf %100000s 1)\"");
  BOOST_TEST(padded.status == 1);
  setenv("TESELA_PROFILES", ".", 1);
  put(runtime::tuning_file(),
      "\xEF\xBB\xBFTesela-Tuning 1\r\n\r\ntask_flops\t5000000\r\nWIDEST_TILE 200");
  BOOST_TEST(succeed("info --json").number("/cpu/widest_tile") == 200);
  unsetenv("TESELA_PROFILES");
}

BOOST_AUTO_TEST_SUITE_END()

// These files never change: each release must open them.
BOOST_FIXTURE_TEST_SUITE(version_1, Folder)

Outcome succeed_there(const std::string& arguments) {
  std::filesystem::copy(
      VERSION_1_FOLDER, ".",
      std::filesystem::copy_options::skip_existing | std::filesystem::copy_options::recursive);
  return succeed(arguments + " --json");
}

void check_near(double value, double expected) {
  BOOST_TEST(value == expected, boost::test_tools::tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(graphs_and_traces) {
  const Outcome graph = succeed_there("simulate graph.json --machine cluster.json");
  BOOST_TEST(graph.number("/tasks") == 16);
  BOOST_TEST(graph.number("/bytes_moved") == 3 * 8192);
  const Outcome flops = succeed_there("simulate graph.json --workers 2");
  check_near(flops.number("/work"), 3 * (32768.0 / 3 + 32768 + 33792) + 65536);
  check_near(flops.number("/critical_path"), 186709.33);
  const Outcome trace = succeed_there("simulate trace.json --workers 2");
  BOOST_TEST(trace.number("/tasks") == 10);
  check_near(trace.number("/critical_path"), 4.2503e-5);
}

BOOST_AUTO_TEST_CASE(machines_and_their_tuning) {
  const Outcome cluster = succeed_there("profile --show cluster.json");
  BOOST_TEST(cluster.number("/nodes/0/count") == 4);
  BOOST_TEST(cluster.number("/network/bandwidth") == 25e9);
  const std::string profile = "/nodes/0/profile/";
  BOOST_TEST(cluster.length(profile + "kernels") == 837);
  BOOST_TEST(cluster.length(profile + "loops") == 50);
  BOOST_TEST(cluster.length(profile + "overheads") == 4);
  BOOST_TEST(cluster.length(profile + "power") == 3);
  BOOST_TEST(cluster.number(profile + "devices/0/cache_bytes/2") == 33554432);

  setenv("TESELA_PROFILES", ".", 1);
  std::filesystem::copy("tuning.txt", runtime::tuning_file());
  CHECK_MENTIONS(succeed("info --json").output, "10989861");
  unsetenv("TESELA_PROFILES");
}

BOOST_AUTO_TEST_CASE(learned_schedulers_and_checkpoints) {
  succeed_there("simulate trace.json --workers 2 --scheduler gnn --model scheduler.json.gz");
  // With all of its rounds done, this gives the checkpoint's network back.
  succeed_there(
      "train --variant mlp --imitation-rounds 1 --search-rounds 0 --steps 2 --cases 4 --held-out 1 "
      "--checkpoint checkpoint.json.gz --resume -o again.json");
  BOOST_TEST((Outcome{0, get("again.json"), ""}.number("/checksum") == 1192974390));
}

BOOST_AUTO_TEST_CASE(models_of_jobs_and_sweeps) {
  const Outcome job =
      succeed_there("predict job jobs.model.gz -u ann -J relax -N 4 -t 120 --param size=20");
  check_near(job.number("/time/value"), 1033.776);
  check_near(job.number("/energy/high"), 1381118);
  check_near(job.number("/usual_time"), 1014.996);
  for (const std::string sweep : {"sweep.csv", "sweep.json"}) {
    const Outcome fitted = succeed_there("predict fit " + sweep + " -o m");
    BOOST_TEST(fitted.number("/history/jobs") == 4);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
