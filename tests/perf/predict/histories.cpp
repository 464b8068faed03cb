#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "perf/predict/formats/values.hpp"
#include "perf/predict/history.hpp"
#include "tests/interfaces/folder.hpp"

namespace tesela::test {
namespace {

using namespace predict;

constexpr double new_year = 1704067200;  // 2024, in UTC

History read(const std::string& text, Source source = {}) {
  source.path = Folder::put("history", text);
  return read_history(source);
}

void check_refused(const std::string& text, const std::string& cause, const Source& source = {}) {
  std::string message;
  try {
    read(text, source);
  } catch (const Error& error) {
    message = error.what();
  }
  CHECK_MENTIONS(message, cause);
}

std::size_t count(const Tally& tally, const std::string& reason) {
  return tally.entries().contains(reason) ? tally.entries().at(reason).count : 0;
}

std::string replaced(const std::string& text, char letter, const std::string& replacement) {
  std::string result;
  for (const char c : text) result += c == letter ? replacement : std::string(1, c);
  return result;
}

std::string utf16(const std::string& ascii) {
  std::string result = "\xFF\xFE";
  for (const char c : ascii) result += {c, '\0'};
  return result;
}

/// The text as Windows, old Macs and PowerShell save it, and as it is.
std::vector<std::string> savings(const std::string& text) {
  const std::string crlf = replaced(text, '\n', "\r\n");
  return {text, "\xEF\xBB\xBF" + crlf + "\r\n", replaced(text, '\n', "\r"), utf16(crlf)};
}

BOOST_FIXTURE_TEST_SUITE(histories, Folder)

BOOST_AUTO_TEST_CASE(sacct_is_read_by_its_header) {
  const std::string text =
      "JobID|JobName|User|State|TimelimitRaw|Elapsed|Submit|Start|ConsumedEnergy|ReqTRES|\n"
      "7_4|\"a b|ann|CANCELLED by 12|90|1-01:00:05|2024-01-01T00:00:00|2024-01-01T00:01:00|1.5M|"
      "cpu=4,gres/gpu=2|\n"
      "7_4.batch|batch||CANCELLED||1-01:00:05|2024-01-01T00:01:00|2024-01-01T00:01:00|1.5M||\n"
      "8|b|bob|TIMEOUT|UNLIMITED|10:00|2024-01-01T00:00:09|2024-01-01T00:00:10|0||\n"
      "9|b|bob|PENDING|Partition_Limit|00:00:00|2024-01-01T00:00:20|Unknown|||\n"
      "10|b|bob|COMPLETED|5|soon|2024-01-01T00:00:30|Unknown|||\n"
      "11|b|c|bob|COMPLETED|5|00:01|2024-01-01T00:00:30|Unknown|1|cpu=1|\n";
  for (const std::string& saved : savings(text)) {
    const History history = read(saved);
    BOOST_TEST_REQUIRE(history.jobs.size() == 3);
    const Job& first = history.jobs[0];
    BOOST_TEST(first.request.name == "\"a b");
    BOOST_TEST(first.request.limit == 5400);
    BOOST_TEST(first.request.gpus == 2);
    BOOST_TEST(first.outcome.end == new_year + 60 + 90005);
    BOOST_TEST(first.outcome.energy == 1.5e6);
    BOOST_TEST((history.jobs[1].outcome.state == State::killed_at_limit));
    BOOST_TEST(!is_known(history.jobs[1].outcome.energy));
    BOOST_TEST(history.skipped.total() == 4);
    BOOST_TEST(history.skipped.entries().size() == 4);
    CHECK_MENTIONS(history.skipped.text(), R"(line 6: column "Elapsed": "soon")");
  }
}

BOOST_AUTO_TEST_CASE(sacct_has_oddities) {
  const History history = read(
      "JobID|JobName|Submit|End|ElapsedRaw|NNodes|NCPUS|ReqMem|ConsumedEnergyRaw|ConsumedEnergy\n"
      "1|a|10|20|5|2|8|1Gn|18446744073709551614|18446744.07T\n"
      "2|a|b|11|20|5|2|8|1G|7|7\n"
      "2.0|step|11|20|5|2|8|1G|7|7\n"
      "3|a|12|Unknown|5|2|8|100Mc||\n");
  BOOST_TEST_REQUIRE(history.jobs.size() == 2);
  BOOST_TEST(history.jobs[0].request.memory == 2048);
  BOOST_TEST(!is_known(history.jobs[0].outcome.energy));
  BOOST_TEST(history.jobs[1].request.memory == 800);
  BOOST_TEST((history.jobs[1].outcome.state == State::running));
}

BOOST_AUTO_TEST_CASE(sacct_has_no_quote_at_all) {
  const History history = read("JobID|JobName|Elapsed\n1|\xFFves a \t|0:05\n2| b|0:06\n");
  BOOST_TEST_REQUIRE(history.jobs.size() == 2);
  BOOST_TEST(history.jobs[0].request.name == "\xFFves a");
}

BOOST_AUTO_TEST_CASE(a_requeued_job_waits_in_a_queue_and_failed_in_a_history) {
  Source queue;
  queue.is_queue = true;
  for (const std::string state : {"REQUEUED", "RQ", "REQUEUE_HOLD"}) {
    const History history = read("JOBID|STATE|START_TIME|TIME\n1|" + state + "|900|0:00\n", queue);
    BOOST_TEST((history.jobs.at(0).outcome.state == State::waiting));
  }
  const History past = read("JobID|State|Start|End\n1|REQUEUED|5|9\n", queue);
  BOOST_TEST((past.jobs.at(0).outcome.state == State::failed));
}

BOOST_AUTO_TEST_CASE(letter_case_does_not_matter) {
  const History sacct = read(
      "jobid|elapsed|nnodes|reqmem|reqtres|consumedenergy\n1|0:05|2|1GN|GRES/GPU=3|2k\n"
      "2.BATCH|0:05|2|||\n");
  BOOST_TEST_REQUIRE(sacct.jobs.size() == 1);
  BOOST_TEST(sacct.jobs[0].request.memory == 2048);
  BOOST_TEST(sacct.jobs[0].request.gpus == 3);
  BOOST_TEST(sacct.jobs[0].outcome.energy == 2000);
  const History pbs = read(
      "01/02/2024 02:00:00;e;1.s;CTIME=9\tresource_list.NCPUS=5 RESOURCES_USED.walltime=1:00\n");
  BOOST_TEST(pbs.jobs.at(0).request.processors == 5);
}

BOOST_AUTO_TEST_CASE(a_start_in_1970_is_none) {
  const History history =
      read("submit,start,end\n1704067200,0,1704067300\n1704067201,1704067201,1704067300\n");
  BOOST_TEST(count(history.skipped, "a job with no run time") == 1);
}

BOOST_AUTO_TEST_CASE(pbs_gives_ended_and_open_jobs) {
  const std::string text =
      "01/01/2024 00:00:00;Q;1.s;user=ann ctime=1704067200\n"
      "01/01/2024 00:00:09;S;2.s;user=bob ctime=1704067205 start=1704067209\n"
      "01/02/2024 02:00:00;E;1.s;user=ann account=\"a b;c\" Resource_List.select=1:ncpus=5 "
      "ctime=1704067200 start=1704067260 Resource_List.ncpus=5 Resource_List.walltime=30:00:00 "
      "Exit_status=0 resources_used.walltime=25:00:00 resources_used.energy=2.5\n";
  for (const std::string& saved : savings(text)) {
    const History history = read(saved);
    BOOST_TEST_REQUIRE(history.jobs.size() == 2);
    const Job& job = history.jobs[0];
    BOOST_TEST(job.request.account == "a b;c");
    BOOST_TEST(job.request.processors == 5);
    BOOST_TEST(job.outcome.time == 90000);
    BOOST_TEST(job.outcome.energy == 9e6);
    BOOST_TEST((history.jobs[1].outcome.state == State::running));
  }
}

BOOST_AUTO_TEST_CASE(swf_has_unknowns_and_jobs_killed_early) {
  const std::string text =
      "; UnixStartTime: 1000\n"
      "1 5 10 3570 8 -1 -1 4 3600 -1 0 3 1 -1 -1 -1 -1 -1\n"
      "2 6 -1 20 2 -1 -1 -1 -1 -1 -1 3 1 -1 -1 -1 -1 -1\n"
      "3 7 0\n";
  std::vector<std::string> forms = savings(text);
  forms.push_back(replaced(text, ' ', "\t"));
  forms.push_back(replaced(text, ' ', ","));
  for (const std::string& saved : forms) {
    const History history = read(saved);
    BOOST_TEST_REQUIRE(history.jobs.size() == 2);
    BOOST_TEST(history.jobs[0].request.processors == 4);
    BOOST_TEST(history.jobs[0].outcome.end == 4585);
    BOOST_TEST((history.jobs[0].outcome.state == State::killed_at_limit));
    BOOST_TEST(history.jobs[1].request.processors == 2);
    BOOST_TEST(!is_known(history.jobs[1].request.limit));
    BOOST_TEST(history.skipped.total() == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_spreadsheets_table_is_read) {
  for (const std::string text :
       {"Job ID,Name,Start,Run time\n1,\"a;\"\"b\"\"\",2024-01-13 14:30:00,1.5\n",
        "sep=;\nJobs;;;\n\nJob ID;Name;Start;Run time\n1;\"a;\"\"b\"\"\";13.01.2024 "
        "14:30;1,500\n;;;\n",
        "Job ID\tName\tStart\tRun time\t\n1\ta;\"b\"\t1/13/24 2:30 PM\t1,5\t\n",
        "job_id, name, start, run_time\n1, a;\"b\", 2024-01-13T15:30:00.0+01:00, 15e-1"}) {
    const History history = read(text);
    BOOST_TEST_REQUIRE(history.jobs.size() == 1);
    BOOST_TEST(history.jobs[0].request.name == "a;\"b\"");
    BOOST_TEST(history.jobs[0].request.submit == new_year + 12 * 86400 + 14.5 * 3600);
    BOOST_TEST(history.jobs[0].outcome.time == 1.5);
  }
  BOOST_TEST(read_duration("12:00:17 AM", 1) == 17);
  BOOST_TEST(read_duration("1:00:00 PM", 1) == 13 * 3600);
}

BOOST_AUTO_TEST_CASE(what_is_ambiguous_is_refused) {
  check_refused("start,time\n1/2/2024 10:00,5\n", "--dates");
  Source source;
  source.dates = DateOrder::day_first;
  BOOST_TEST(read("start,time\n1/2/2024,5\n", source).jobs[0].outcome.start ==
             new_year + 31 * 86400);
  check_refused("start,time\n45292.5,5\n", "day numbers");
  check_refused("start,time\n1704067200000,5\n", "start=NAME:ms");
  check_refused("time,energy\n5,7\n", "energy=NAME:kWh");
  check_refused("time,Timelimit\n5,7\n", "limit=NAME:min");
  check_refused("id,time\n1,\"1,234\"\n", "thousands");
  check_refused("JobID;ElapsedRaw\n1;54.156\n", "thousands");
  check_refused("id,wall\n1,5\n", "--column time=NAME");
  check_refused("id,time\n1,\"5\n2,6\n", "line 2: a quote is never closed");
  check_refused("JobID Elapsed\n1 00:05\n", "-P");
  check_refused(" \n", "empty");
  check_refused("1/1/24 0:00\"E\"1.s\n", "no header");
  check_refused("{\"points\": 3", "not a sweep");
  source.parameters = {"time"};
  check_refused("id,time\n1,5\n", "not known at submission", source);
}

BOOST_AUTO_TEST_CASE(a_second_table_is_joined_by_id) {
  Source source;
  source.join = put("more.csv", "e,run,solver\n2,b,lu\n0.5,a,\n");
  source.columns = {{"id", {"run", ""}}, {"energy", {"e", "kWh"}}, {"time", {"wall", "min"}}};
  source.parameters = {"solver", "n"};
  const History history = read("run,wall,n\na,2,100\nb,3,200\nc,4,300\n", source);
  BOOST_TEST(!history.has_clock);
  BOOST_TEST(history.jobs[0].outcome.time == 120);
  BOOST_TEST(history.jobs[0].outcome.energy == 1.8e6);
  BOOST_TEST(history.jobs[1].request.parameters[0] == encode_parameter("LU"));
  BOOST_TEST(!is_known(history.jobs[2].outcome.energy));
  check_refused("run,wall,n\nz,2,100\n", "has no id that", source);
}

BOOST_AUTO_TEST_CASE(power_samples_give_energy_only_where_they_cover_a_job) {
  Source source;
  source.power = put("power.csv",
                     "node,time,watts\nn01.site,0,100\nn01.site,50,300\nn02,0,40\nn02,300,n/a\n"
                     "n03,0,90\n");
  const History history = read(
      "id|start|time|cpus|nodelist|joules\n"
      "spans|10|100|2|n[01-02]|\nlarge|11|10|2|n03|\nsmall|11|20|1|n03|\nmetered|200|10|1|n01|7\n"
      "elsewhere|201|10|2|n02,n04|\nlate|2000|10|1|n02|\n",
      source);
  const auto energy = [&](std::size_t job) { return history.jobs.at(job).outcome.energy; };
  BOOST_TEST(energy(0) == 40 * 100 + 60 * 300 + 100 * 40);
  BOOST_TEST(energy(1) == 600);
  BOOST_TEST(energy(2) == 300 + 900);
  BOOST_TEST(energy(3) == 7);
  BOOST_TEST((!is_known(energy(4)) && !is_known(energy(5))));
  BOOST_TEST(history.unmetered.entries().size() == 2);
  BOOST_TEST(count(history.skipped_samples, "no reading") == 1);
}

BOOST_AUTO_TEST_CASE(node_lists_are_expanded) {
  using Names = std::vector<std::string>;
  BOOST_TEST(expand_names("r[1-2]n[09-10],g[3,5]") ==
             (Names{"r1n09", "r1n10", "r2n09", "r2n10", "g3", "g5"}));
  BOOST_TEST(expand_names("a/0*4+b/1") == (Names{"a", "b"}));
  BOOST_TEST(expand_names("48*a:48*b") == (Names{"a", "b"}));
  BOOST_TEST(expand_names("7_[1-5:2%3]") == (Names{"7_1", "7_3", "7_5"}));
  for (const char* endless : {"n[1-999999999]", "n[1-999999999][1-999999999][]"})
    BOOST_CHECK_THROW(expand_names(endless), BadValue);
  BOOST_CHECK_THROW(expand_names(std::string(60000, 'n') + "[1-999999]"), BadValue);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(public_histories, *boost::unit_test::disabled()) {
  const char* folder = std::getenv("TEST_JOBS");
  BOOST_TEST_REQUIRE(folder != nullptr);
  for (const auto& [name, expected] : {std::pair{"KTH-SP2.swf", 28481},
                                       {"NASA-iPSC-1993-3.1-cln.swf", 18066},
                                       {"eagle_sample.csv", 1000},
                                       {"sacct_sample.txt", 2},
                                       {"pbs_casper.scrubbed.log", 3}}) {
    Source source;
    source.path = std::filesystem::path(folder) / name;
    const auto ran = [](const Job& job) { return job.outcome.ran(); };
    BOOST_TEST(std::ranges::count_if(read_history(source).jobs, ran) == expected, name);
  }
}

}  // namespace
}  // namespace tesela::test
