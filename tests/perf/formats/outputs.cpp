// What the commands write: whole or not at all, and with users' text as text.

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <csignal>

#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

namespace fs = std::filesystem;

/// A command, and the file in out/ that it writes.
struct Writer {
  std::string arguments;
  std::string file;
  std::string settings = {};  // NOLINT(readability-redundant-member-init): for GCC
};

std::string history_of(const std::string& id) {
  std::string text = "id,user,time\n";
  for (int k = 0; k < 30; ++k) text += fmt::format("{},ann,{}\n", id, 100 + k);
  return text;
}

class Writers : public Folder {
protected:
  Writers() {
    fs::create_directory("out");
    put("jobs.csv", history_of("1"));
    put("queue.csv", "id,user,state,nodes\n1,ann,PENDING,1\n");
    put("gemm.model", "45\n1\n1\n0\n0\n1\n1\n1\n0\n0\n0\n8c 24576 65536 26 3.9 2.4e7 6.5e10 91\n");
  }

  static std::vector<Writer> all() {
    const std::string simulate = "simulate " VERSION_1_FOLDER "/graph.json --workers 2";
    const std::string train = "train --imitation-rounds 0 --search-rounds 0 --cases 1 --held-out 1";
    return {{"solve --random 40 -o out/x.mtx", "x.mtx"},
            {"bench potrf --n 8 --repeat 1 -o out/sweep.html", "sweep.html"},
            {"profile --import gemm.model --name node -o out/", "node.json"},
            {"graph potrf --n 320 --tile 32 -o out/graph.json.gz", "graph.json.gz"},
            {simulate + " --schedule out/schedule.csv", "schedule.csv"},
            {simulate + " --gantt out/gantt.html", "gantt.html"},
            {simulate + " --perfetto out/perfetto.json", "perfetto.json"},
            {train + " -o out/gnn.json", "gnn.json"},
            {"predict fit jobs.csv -o out/jobs.model", "jobs.model"},
            {"predict evaluate jobs.csv --predictions out/jobs.csv", "jobs.csv"},
            {"predict queue " VERSION_1_FOLDER "/jobs.model.gz queue.csv --nodes 1 -o out/q.html",
             "q.html"}};
  }

  /// Returns how it ended, having checked that no other file is left.
  static Outcome run_over_old_file(const Writer& writer, const std::string& prefix) {
    put("out/" + writer.file, "old");
    // Through a pipe, since the limit on a file's size is not meant for the messages.
    const std::string through_pipe =
        R"(bash -o pipefail -c '("$@" 2>&1 >/dev/null) | cat >&2' - env )";
    Outcome outcome = run(writer.arguments, through_pipe + writer.settings + ' ' + prefix);
    outcome.output = get("out/" + writer.file);
    fs::remove("out/" + writer.file);
    BOOST_TEST(fs::is_empty("out"));
    return outcome;
  }

  static Writer trace() {
    return {"solve --random 40", "trace.json", "TESELA_TRACE=out/trace.json"};
  }
};

BOOST_FIXTURE_TEST_SUITE(outputs, Writers)

BOOST_AUTO_TEST_CASE(a_full_disk_leaves_the_old_file) {
  std::vector<Writer> writers = all();
  writers.push_back(trace());
  for (const Writer& writer : writers) {
    BOOST_TEST_INFO_SCOPE(writer.arguments);
    const Outcome outcome = run_over_old_file(writer, "prlimit --fsize=200");
    BOOST_TEST(outcome.output == "old");
    CHECK_MENTIONS(outcome.errors, writer.file + ": File too large");
    // The trace is written at exit, when the program has chosen its status.
    BOOST_TEST(outcome.status == (writer.settings.empty() ? 1 : 0));
  }
}

BOOST_AUTO_TEST_CASE(a_signal_leaves_the_old_file_or_all_of_the_new) {
  std::vector<Writer> writers = all();
  writers.push_back(trace());
  int signal = SIGINT;
  for (const Writer& writer : writers) {
    BOOST_TEST_INFO_SCOPE(writer.arguments);
    signal = signal == SIGINT ? SIGTERM : SIGINT;
    const Outcome outcome = run_over_old_file(
        writer, fmt::format("env --default-signal TEST_SIGNAL={} LD_PRELOAD='{}' "
                            "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\"",
                            signal, INTERRUPTING_SYNC));
    BOOST_TEST(outcome.status == 128 + signal);
    // A sweep saves what it has before it ends.
    BOOST_TEST((writer.file == "sweep.html" ? outcome.output.ends_with("</html>\n")
                                            : outcome.output == "old"));
  }
}

BOOST_AUTO_TEST_CASE(a_report_that_cannot_be_printed_is_a_failure) {
  std::vector<Writer> writers = all();
  for (const char* arguments :
       {"info", "--help", "choose potrf --n 100 --machine h100-node", "profile --show h100-node",
        "graph potrf --n 64 -o /dev/stdout", "solve --random 4 -o -"}) {
    writers.push_back({arguments, ""});
  }
  for (const Writer& writer : writers) {
    BOOST_TEST_INFO_SCOPE(writer.arguments);
    const Outcome outcome = run(writer.arguments + " >/dev/full");
    BOOST_TEST(outcome.status == 1);
    CHECK_MENTIONS(outcome.errors, "No space left");
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(hostile_names, Folder)

const std::string formula = "=1+1";
const std::string markup = "</title></svg></pre><script>alert(1)</script>";
const std::string colour = "\x1B[31m";

void check_page(const std::string& path) {
  const std::string page = Folder::get(path);
  CHECK_MENTIONS(page, "&#60;script&#62;");
  BOOST_TEST(page.find("<script") == std::string::npos);
}

void check_no_escape(const Outcome& outcome) {
  CHECK_MENTIONS(outcome.output + outcome.errors, "[31m");
  BOOST_TEST((outcome.output + outcome.errors).find('\x1B') == std::string::npos);
}

BOOST_AUTO_TEST_CASE(of_tasks_and_machines) {
  using nlohmann::json;
  const json tasks{{{"id", formula}, {"kernel", markup}, {"time", 1}},
                   {{"id", markup}, {"time", 2}},
                   {{"id", " @a;=2\n\"\\"}, {"kernel", colour}, {"time", 5e-324}}};
  put("g.json", json{{"format", "tesela-graph"}, {"version", 1}, {"tasks", tasks}}.dump());
  put("m.json", json{{"format", "tesela-profile"},
                     {"version", 1},
                     {"name", markup + colour},
                     {"devices", {{{"name", "cpu"}, {"model", colour}, {"workers", 2}}}}}
                    .dump());
  const std::string simulate = "simulate g.json --machine m.json";
  check_no_escape(succeed(simulate + " --gantt g.html --schedule s.csv --perfetto p.json"));
  check_page("g.html");
  CHECK_MENTIONS(get("s.csv"), "\n\"'=1+1\",");
  CHECK_MENTIONS(get("s.csv"), "\n\"' @a;=2\n\"\"\\\",");
  BOOST_TEST(json::parse(get("p.json"))["traceEvents"].back()["args"]["id"] == tasks[2]["id"]);
  BOOST_TEST(succeed(simulate + " --json").text("/machine") == markup + colour);
  check_no_escape(succeed("profile --show m.json"));
  check_no_escape(run("choose potrf --n 100 --machine m.json"));
  check_no_escape(run("simulate g.json --machine m.json --threads 3"));
  succeed("train g.json --machine m.json --imitation-rounds 0 --search-rounds 0 --report t.html");
  BOOST_TEST(get("t.html").find("<script") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(of_jobs) {
  put("jobs.csv", history_of(formula) + colour + ",ann,never\n");
  succeed("predict evaluate jobs.csv --predictions p.csv");
  CHECK_MENTIONS(get("p.csv"), "\n\"'=1+1\",");
  put("queue.csv",
      fmt::format("id,user,name,state,nodes\n{0},{1},{0},PENDING,1\n", markup, colour));
  const std::string queue = "predict queue " VERSION_1_FOLDER "/jobs.model.gz queue.csv --nodes 1";
  check_no_escape(succeed(queue + " -o q.html"));
  check_page("q.html");
  BOOST_TEST(succeed(queue + " --json").text("/jobs/0/id") == markup);
}

BOOST_AUTO_TEST_CASE(of_a_peer) {
  const std::string name = formula + "<script>.so";
  fs::create_symlink(FAULTY_PEER, name);
  run(fmt::format("bench potrf --n 8 --repeat 1 --peer './{}' -o s.html -o s.csv", name));
  check_page("s.html");
  BOOST_TEST(get("s.csv").find(",=") == std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
