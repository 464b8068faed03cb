#include <boost/test/unit_test.hpp>

#include <tesela/simulator/files.hpp>

#include <map>

#include "tests/perf/command.hpp"
#include "tests/perf/simulator/checker.hpp"

namespace tesela::test {
namespace {

/// Checks the CSV of a simulation on identical workers against the graph.
void check_schedule(const std::string& graph, int workers, const Outcome& outcome) {
  std::istringstream lines(Folder::get("schedule.csv"));
  std::string field;
  std::getline(lines, field);
  BOOST_TEST(field == "task,worker,start,end");
  simulator::Schedule schedule;
  schedule.makespan = outcome.number("/makespan");
  while (std::getline(lines, field, ',') && std::getline(lines, field, ',')) {
    simulator::Slot& slot = schedule.slots.emplace_back();
    if (!field.empty()) slot.worker = std::stoi(field);
    char comma = 0;
    lines >> slot.start >> comma >> slot.end >> std::ws;
  }
  BOOST_TEST(find_fault(simulator::read_graph(graph), simulator::identical_workers(workers), {},
                        schedule) == "");
}

/// Its cores multiply at `rate`, and draw `watts` together.
void put_node(const std::string& name, int cores, const std::string& rate,
              const std::string& watts) {
  Folder::put(
      name + ".json",
      R"({"format": "tesela-profile", "version": 1, "name": ")" + name +
          R"(", "devices": [{"name": "cpu", "memory_bytes": 1e9, "workers": )" +
          std::to_string(cores) +
          R"(}], "kernels": [{"device": "cpu", "kernel": "gemm", "type": "d", "busy": 1,
                  "seconds": 1, "source": "data sheet", "flops": )" +
          rate +
          R"(}], "power": [{"device": "cpu", "load": "idle", "watts": 0, "source": "data sheet"},
                  {"device": "cpu", "load": "gemm", "busy": 1, "source": "data sheet", "watts": )" +
          watts + "}]}");
}

BOOST_FIXTURE_TEST_SUITE(simulation, Folder)

BOOST_AUTO_TEST_CASE(a_routine_is_recorded_and_simulated) {
  const Outcome recorded = succeed("graph potrf --n 1000 --tile 100 -o g.json --json");
  BOOST_TEST(recorded.number("/kernels/gemm") == 120);
  BOOST_TEST(recorded.number("/tasks") == 220);
  succeed("graph potrf --n 1000 --tile 100 -o g.dot");
  for (const std::string graph : {"g.json", "g.dot"}) {
    const Outcome outcome = succeed("simulate " + graph +
                                    " --workers 3 --scheduler lws --json --schedule schedule.csv");
    BOOST_TEST(outcome.number("/tasks") == 220);
    BOOST_TEST(outcome.number("/work") == recorded.number("/flops"),
               boost::test_tools::tolerance(1e-12));
    BOOST_TEST(outcome.number("/lower_bound") >= outcome.number("/work") / 3.001);
    check_schedule(graph, 3, outcome);
  }
  BOOST_TEST(succeed("simulate g.json --workers 3 --scheduler all --json").length("/schedulers") ==
             11);
}

BOOST_AUTO_TEST_CASE(a_matrix_larger_than_memory_runs_on_the_described_cluster) {
  const Outcome recorded = succeed(
      "graph potrf --n 400000 --tile 20000 --grid 2x2 --machine h100-cluster -o g.json --json");
  BOOST_TEST(recorded.number("/ranks") == 4);
  const Outcome outcome = succeed("simulate g.json --machine h100-cluster --json");
  BOOST_TEST(outcome.text("/scheduler") == "priority");
  BOOST_TEST(outcome.number("/workers") == 4 * 60);
  const double at_peak = recorded.number("/flops") / (16 * 67e12);
  BOOST_TEST((outcome.number("/makespan") > at_peak && outcome.number("/makespan") < 4 * at_peak));
}

BOOST_AUTO_TEST_CASE(a_trace_is_the_graph_that_ran) {
  const std::string settings = "TESELA_TILE=50 TESELA_DIRECT_BELOW=0 TESELA_TRACE=trace.json";
  succeed("solve --random 200 --method cholesky", settings);
  const Outcome outcome =
      succeed("simulate trace.json --workers 2 --release-times --json --schedule schedule.csv");
  check_schedule("trace.json", 2, outcome);
  succeed("graph potrf --n 200 --tile 50 -o g.json");
  // Each waits for a solve, and half of them for an earlier update too.
  for (const char* file : {"g.json", "trace.json"}) {
    const simulator::TaskGraph graph = simulator::read_graph(file);
    std::map<std::string, int> parents_of_herk;
    const auto kernel = [&](simulator::Id task) {
      return graph.kinds[graph.tasks[task].kind].kernel;
    };
    for (simulator::Id task = 0; task < simulator::count(graph.tasks); ++task) {
      for (const simulator::Id parent : graph.parents[task]) {
        if (kernel(task) == "herk") ++parents_of_herk[kernel(parent)];
      }
    }
    BOOST_TEST(parents_of_herk["trsm"] >= 6);
    BOOST_TEST(parents_of_herk["trsm"] == 2 * parents_of_herk["herk"]);
  }
}

BOOST_AUTO_TEST_CASE(jobs_arrive_over_time) {
  put("job.stg", "1\n0 4 0\n");
  const Outcome outcome = succeed(
      "simulate job.stg job.stg job.stg --arrivals 0,2,20 --workers 1 --scheduler eager --json");
  BOOST_TEST(outcome.number("/makespan") == 24);
  BOOST_TEST(outcome.number("/jobs/1/end") == 8);
  BOOST_TEST(outcome.number("/jobs/1/slowdown") == 1.5);
}

BOOST_AUTO_TEST_CASE(names_stay_text_in_every_output) {
  put("g.dot", R"(digraph { "=a,\"b" [kernel="<script>", time=3] })");
  succeed(
      "simulate g.dot --workers 1 --overhead 1 --schedule s.csv --gantt g.html --perfetto p.json");
  CHECK_MENTIONS(get("s.csv"), R"("'=a,""b",0,0,4)");
  CHECK_MENTIONS(get("g.html"), "&#60;script&#62;: 0 to 4</title></rect>");
  BOOST_TEST(get("g.html").find("<script") == std::string::npos);
  const Outcome trace{0, get("p.json"), ""};
  BOOST_TEST(trace.text("/traceEvents/1/args/id") == "=a,\"b");
  BOOST_TEST(trace.number("/traceEvents/1/dur") == 4000);
}

BOOST_AUTO_TEST_CASE(a_slow_schedule_does_not_squeeze_the_chart_of_a_fast_one) {
  put("g.json", R"({"format": "tesela-graph", "version": 1, "tasks": [{"costs": [500, 1]}]})");
  const Outcome outcome = succeed("simulate g.json --workers 2 --scheduler heft,eager --gantt -");
  CHECK_MENTIONS(outcome.output, "eager: 500");
  CHECK_MENTIONS(outcome.output.substr(0, outcome.output.find("<h2>eager")), R"(width="1000.00")");
}

BOOST_AUTO_TEST_CASE(machines_are_ranked_by_time_or_energy) {
  put_node("frugal", 2, "1e10", "1");
  put_node("quick", 4, "2e10", "10");
  put("pair.json",
      R"({"format": "tesela-cluster", "version": 1, "nodes": [{"profile": "quick.json", "count": 2}],
      "network": {"latency": 0, "bandwidth": 1e12, "source": "data sheet"}})");
  const Outcome by_time = succeed("choose potrf --n 2000 --json", "TESELA_PROFILES=.");
  BOOST_TEST(by_time.text("/machines/0/machine") == "pair");
  BOOST_TEST(by_time.text("/machines/0/grid") == "1x2");
  BOOST_TEST(by_time.text("/machines/1/machine") == "quick");
  BOOST_TEST(by_time.number("/machines/1/seconds") == 8e9 / 3 / 8e10,
             boost::test_tools::tolerance(0.1));
  CHECK_MENTIONS(succeed("choose potrf --n 2000 --machine pair.json").output,
                 "On pair, use a rank on each node of the grid 1x2");
  const Outcome by_energy = succeed(
      "choose potrf --n 2000 --by energy --machine quick.json --machine h100-node --machine "
      "frugal.json --json");
  BOOST_TEST(by_energy.text("/machines/0/machine") == "frugal");
  CHECK_MENTIONS(by_energy.text("/machines/2/left_out"), "power");
  check_fails("choose potrf --n 20000 --machine quick.json", "do not fit");
}

BOOST_AUTO_TEST_CASE(a_graph_too_large_for_the_usual_blocks_still_gets_all_nodes) {
  put_node("node", 1, "1e10", "1");
  std::string node = get("node.json");
  put("node.json", node.replace(node.find("1e9"), 3, "1e12"));
  put("four.json",
      R"({"format": "tesela-cluster", "version": 1, "nodes": [{"profile": "node.json", "count": 4}],
      "network": {"latency": 0, "bandwidth": 1e12, "source": "data sheet"}})");
  const Outcome outcome = succeed("choose potrf --n 300000 --machine four.json --json");
  const double on_one_node = 9e15 / 1e10;
  BOOST_TEST(outcome.number("/machines/0/seconds") < on_one_node / 3);
}

BOOST_AUTO_TEST_CASE(the_stored_profile_of_this_machine_is_the_default) {
  const std::string here = "TESELA_PROFILES=. TESELA_THREADS=1";
  put_node("another", 1, "1e10", "1");
  succeed("graph potrf --n 2000 --tile auto -o g.json");
  BOOST_TEST(run("simulate g.json", here).status == 2);
  succeed("profile --seconds 0.1 --name mine", here);
  const Outcome outcome = succeed("simulate g.json --json", here);
  BOOST_TEST(outcome.text("/machine") == "mine");
  BOOST_TEST(outcome.errors == "");
  CHECK_MENTIONS(succeed("simulate g.json --machine h100-node").errors, "no task on a GPU");
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  put("g.stg", "1\n0 4 0\n");
  check_fails("simulate g.stg", "--machine or --workers");
  check_fails("simulate g.stg --workers 2 --scheduler best", "heteroprio");
  check_fails("simulate g.stg --workers 2000000", "1000000 workers");
  check_fails("simulate g.stg --workers 2 --scheduler heft,lws --schedule s.csv", "one scheduler");
  check_fails("simulate g.stg --workers 2 --schedule ./g.stg", "written over");
  check_fails("simulate g.stg g.stg --workers 2 --arrivals 1", "each graph");
  check_fails("simulate absent --workers 2", "absent");
  check_fails("graph potrf --n 1000000 --tile 10", "larger --tile");
  check_fails("graph potrf --n 1000000 --grid 2x2 --block 1000 --machine h100-cluster",
              "larger --tile");
  check_fails("graph solve --n 1000", "cannot be recorded");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
