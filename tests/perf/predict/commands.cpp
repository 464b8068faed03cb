#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

/// ann's jobs take about 1000 s on 4 nodes and bob's 100 s on one, at 250 W a node.
void put_history(bool has_energy) {
  std::string text =
      "JobID|User|JobName|State|Submit|Timelimit|ElapsedRaw|NNodes|ConsumedEnergyRaw\n";
  for (int k = 0; k < 120; ++k) {
    const bool is_ann = k % 2 == 0;
    const int seconds = (is_ann ? 10 : 1) * (97 + k % 7);
    const int nodes = is_ann ? 4 : 1;
    text +=
        fmt::format("{}|{}|relax{}|COMPLETED|{}|02:00:00|{}|{}|{}\n", k, is_ann ? "ann" : "bob", k,
                    1700000000 + 600 * k, seconds, nodes, has_energy ? 250 * nodes * seconds : 0);
  }
  Folder::put("jobs.txt", text + "119.batch||batch|COMPLETED|1700071400||99|1|0\n");
}

void check_near(double value, double expected) {
  BOOST_TEST(value == expected, boost::test_tools::tolerance(0.07));
}

BOOST_FIXTURE_TEST_SUITE(prediction, Folder)

BOOST_AUTO_TEST_CASE(a_job_is_predicted_from_options_or_a_script) {
  put_history(true);
  const Outcome fitted = succeed("predict fit jobs.txt -o m --json");
  BOOST_TEST(fitted.number("/history/jobs") == 120);
  BOOST_TEST(fitted.text("/history/skipped/reasons/0/reason") == "a step of a job");
  const Outcome job = succeed("predict job m -u ann -J relax7 -N 4 -t 120 --json");
  check_near(job.number("/time/value"), 1000);
  check_near(job.number("/energy/value"), 1e6);
  BOOST_TEST(job.number("/suggested_limit") >= job.number("/time/high"));
  BOOST_TEST(job.number("/suggested_limit") < 1500);
  put("relax.sh",
      "#!/bin/bash\r\n#SBATCH --job-name=\"relax7\" -o out.%j\r\n\r\n#SBATCH -N1\r\n"
      "#SBATCH --time 0-2 # not -t 5\r\n##SBATCH -t 6\r\nsrun relax\r\n#SBATCH -t 7\r\n");
  BOOST_TEST(succeed("predict job m relax.sh -u ann --nodes 4 --json").output == job.output);
  CHECK_MENTIONS(succeed("predict job m -u ann -N 4 -t 5").output, "too short");
  const Outcome cut_short = succeed("predict job m -u ann -N 4 -t 5 --json");
  BOOST_TEST(cut_short.number("/chance_of_kill") > 0.9);
  BOOST_TEST(cut_short.number("/suggested_limit") > 1100);
  BOOST_TEST(succeed("predict job m -u ann -N 4 -t 30 --json").number("/chance_of_kill") < 0.1);
  CHECK_MENTIONS(succeed("predict job m -u eve").output, "not seen this user");
}

BOOST_AUTO_TEST_CASE(no_energy_is_invented) {
  put_history(false);
  succeed("predict fit jobs.txt -o m");
  CHECK_MENTIONS(succeed("predict job m -u ann").output, "no energy readings");
  for (const std::string command : {"job m -u ann", "evaluate jobs.txt"}) {
    CHECK_MENTIONS(succeed("predict " + command + " --json").output, "\"energy\": null");
  }
  CHECK_MENTIONS(succeed("predict queue m jobs.txt --nodes 8 --at 1700000700 --json").output,
                 "\"watts\": null");
}

BOOST_AUTO_TEST_CASE(a_queue_is_played_forward) {
  put_history(true);
  succeed("predict fit jobs.txt -o m");
  put("queue.txt",
      "JOBID|USER|NAME|STATE|TIME_LIMIT|NODES|PRIORITY|SUBMIT_TIME|START_TIME|TIME\n"
      "3_[1-2]|bob|<b>|PENDING|10:00|1|5|2024-01-01T09:00:00|N/A|0:00\n"
      "2|ann|relax|PENDING|2:00:00|4|9|2024-01-01T09:30:00|2024-01-01T12:00:00|0:00\n"
      "8|ann|relax|COMPLETING|2:00:00|4|1|2024-01-01T09:00:00|2024-01-01T09:59:00|1:00\n"
      "9|ann|relax|SUSPENDED|2:00:00|4|1|2024-01-01T09:00:00|2024-01-01T09:00:00|1:00\n"
      "1|ann|relax|RUNNING|2:00:00|4|1|2024-01-01T09:00:00|2024-01-01T10:00:00|6:40\n");
  const Outcome queue = succeed("predict queue m queue.txt --nodes 5 -o queue.html --json");
  BOOST_TEST(queue.length("/jobs") == 5);
  BOOST_TEST(queue.number("/jobs/0/start") == -400);
  check_near(queue.number("/jobs/1/start"), 600);
  BOOST_TEST(queue.text("/jobs/2/id") == "3_1");
  BOOST_TEST(queue.number("/jobs/2/start") == 0);
  BOOST_TEST(queue.number("/jobs/3/start") == queue.number("/jobs/2/end"));
  BOOST_TEST(queue.number("/load/0/busy") == 5);
  check_near(queue.number("/load/20/watts"), 1000);
  CHECK_MENTIONS(get("queue.html"), "kW by minutes from now");
  BOOST_TEST(get("queue.html").find("<b>") == std::string::npos);
  check_fails("predict queue m queue.txt --nodes 3", "the running jobs take 4 nodes");
  check_fails("predict queue m queue.txt --processors 30", "no count of processors");
  check_fails("predict queue m jobs.txt --nodes 5", "--at");
}

BOOST_AUTO_TEST_CASE(an_evaluation_lists_its_predictions) {
  put_history(true);
  std::string text = get("jobs.txt");
  for (int k = 0; k < 300; ++k) text += fmt::format("200_{}|ann|a|PENDING|1700080000||0|1|\n", k);
  put("jobs.txt", text);
  const Outcome outcome = succeed("predict evaluate jobs.txt --predictions p.csv --json");
  BOOST_TEST(outcome.number("/time/jobs") == 36);
  BOOST_TEST(outcome.number("/time/accuracy") > 0.95);
  BOOST_TEST(outcome.number("/energy/mean_percentage_error") < 5);
  check_near(outcome.number("/time/baselines/request/accuracy"), 550.0 / 7200);
  const std::string csv = get("p.csv");
  BOOST_TEST(csv.starts_with("id,time,"));
  check_near(std::stod(csv.substr(csv.find("\n84,") + 4)), 1000);
}

BOOST_AUTO_TEST_CASE(a_sweep_is_a_history) {
  succeed("bench potrf --n 8,16,24 --repeat 1 -o sweep.csv -o sweep.json");
  succeed("predict fit sweep.csv -o a");
  BOOST_TEST(succeed("predict fit sweep.json -o b --json").number("/history/jobs") >= 3);
  BOOST_TEST((get("a") == get("b")));
  BOOST_TEST(succeed("predict job a --param routine=potrf,n=20 --json").number("/time/value") > 0);
  BOOST_TEST(succeed("predict job a --param n=20").output.find("contender") == std::string::npos);
  check_fails("predict job a --param size=20", "It has routine, type");
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  for (const std::string command : {"fit", "job", "queue", "evaluate"}) {
    const std::string help = succeed("predict " + command + " --help").output;
    CHECK_MENTIONS(help, "\n  tesela predict " + command);
    CHECK_MENTIONS(help, "--json");
  }
  put("one.csv", "id,time\n1,5\n");
  check_fails("predict", "fit, job, queue or evaluate");
  check_fails("predict fit one.csv -o one.csv", "written over");
  check_fails("predict fit one.csv -o m --column wall=time", "not one of");
  check_fails("predict fit one.csv -o m --column time=time:kWh", "not a unit of time");
  check_fails("predict evaluate one.csv", "too short");
  check_fails("predict job one.csv", "not a model");
  check_fails("predict job m one.csv", "not a script");
  check_fails("predict job m --time soon", "--time");
  check_fails("predict job m " + put("bad.sh", "#!/bin/sh\n#SBATCH -N many\n"), "line 2");
  check_fails("predict job m " + put("pbs.sh", "#!/bin/sh\n#PBS -N a\n"), "another scheduler");
  check_fails("predict queue m one.csv", "--nodes or --processors");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
