// Histories, queues, scripts and models of jobs: what is accepted is learnt or predicted.

#include <cstring>

#include "perf/cli/predict/submission.hpp"
#include "perf/predict/formats/values.hpp"
#include "perf/predict/queue.hpp"
#include "perf/predict/replay.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/interfaces/folder.hpp"

namespace tesela::fuzz {
namespace {

using namespace predict;

constexpr std::string_view model_heading = "tesela-predict-model 1\n";

double predicted_time(const Model& model, const Request& request, double elapsed = unknown) {
  Completion completion;
  const Situation situation = model.situation(request, completion);
  const Outlook outlook = model.outlook(situation);
  const Forecast forecast = model.forecast(situation, outlook);
  require(forecast.chance_of_kill >= 0 && forecast.chance_of_kill <= 1, "a chance");
  return elapsed > 0 ? model.time_after(elapsed, situation, outlook) : forecast.time.value;
}

const Model& known_model() {
  static const Model model = Model::load(VERSION_1_FOLDER "/jobs.model.gz");
  return model;
}

void play(const History& history) {
  std::vector<QueuedJob> queue;
  for (const Job& job : history.jobs) {
    if (queue.size() == 4) break;
    const double elapsed = job.outcome.state == State::running ? job.outcome.time : unknown;
    const double time = predicted_time(known_model(), job.request, elapsed);
    require(std::isfinite(time), "a job gets a time");
    queue.push_back({either(job.request.nodes, 1), job.request.limit, time, 1, -elapsed});
  }
  play_forward(queue, 8);
  require(load_over_time(queue, 40).size() <= 41, "so many stretches");
}

/// After a form feed comes a second table: of power samples if it mentions watts, and else to join.
void use_history(const std::string& bytes) {
  const std::size_t feed = bytes.find('\f');
  Source source;
  source.path = save("input", bytes.substr(0, feed));
  source.is_queue = bytes.find("PENDING") != std::string::npos;
  if (bytes.find("solver") != std::string::npos) source.parameters = {"solver"};
  if (feed != std::string::npos) {
    const bool has_watts = bytes.find("watts", feed) != std::string::npos;
    (has_watts ? source.power : source.join) = save("second", bytes.substr(feed + 1));
  }
  const History history = read_history(source);
  play(history);
  // Fitting takes as long as reading a thousand such files.
  if (source.is_queue || hash_of(bytes) % 256 != 0) return;
  fit(history).save("fitted");
  try {
    predicted_time(Model::load("fitted"), history.jobs.at(0).request);
  } catch (const Error& error) {
    require(false, error.what());
  }
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed has several lines

Seeds logs() {
  return {
      "; UnixStartTime: 1000\n1 5 10 3570 8 -1 -1 4 3600 -1 0 3 1 -1 -1 -1 -1 -1\n"
      "2 6 -1 20 2 -1 -1 -1 -1 2048 1 3 1 7 2 -1 -1 -1\n",
      "01/01/2024 00:00:09;S;2.s;user=bob ctime=1704067205 start=1704067209\n"
      "01/02/2024 02:00:00;E;1.s;user=ann account=\"a b;c\" ctime=1704067200 start=1704067260 "
      "Resource_List.mem=4gb Resource_List.walltime=30:00:00 Exit_status=0 exec_host=a/0*4 "
      "resources_used.walltime=25:00:00 resources_used.energy=2.5\n",
      stored("sweep.json")};
}

Seeds tables() {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string_view("id\ttime\r\n1\t1,5\r\n")) wide += {letter, '\0'};
  return {
      "JobID|User|State|Timelimit|Elapsed|Submit|Start|ConsumedEnergy|ReqTRES|ReqMem|NNodes\n"
      "7_4|ann|CANCELLED by 1|1:30:00|1-01:00:05|2024-01-01T00:00:00|2024-01-01T00:01:00|1.5M|"
      "cpu=4,gres/gpu=2|4Gn|2\n7_4.batch||||0:05||||||\n",
      "JOBID|USER|STATE|TIME_LIMIT|NODES|PRIORITY|SUBMIT_TIME|START_TIME|TIME\n"
      "3_[1-5:2%2]|bob|PENDING|10:00|1-2|5|2024-01-01T09:00:00|N/A|0:00\n"
      "1|ann|RUNNING|2:00:00|4|1|2024-01-01T09:00:00|2024-01-01T10:00:00.5+01:00|6:40\n",
      "Jobs;;\nJob ID;Start;Run time\n\"a;\"\"b\";13/01/24 2:30 PM;1,500\n\fjob_id,solver\n"
      "\"a;\"\"b\",lu\n",
      "id|start|time|cpus|nodelist\na|10|100|2|n[01-02]\nb|11|10|1|n02,n04\n"
      "\fnode,time,watts\nn01.site,0,100\nn01,50,300\nn02,0,40\n",
      stored("sweep.csv"),
      wide};
}

// NOLINTEND(bugprone-suspicious-missing-comma)

void use_script(const std::string& bytes) {
  const Request request = cli::requested_job({{{"user", "ann"}}, {}}, save("input", bytes));
  require(std::isfinite(predicted_time(known_model(), request)), "a job gets a time");
}

Seeds scripts() {
  return {
      "#!/bin/sh\n#SBATCH --job-name=\"a b\" -o out\n#SBATCH -N1-2 --time 0-2 # c\n"
      "#SBATCH --gres=gpu:a100:2 --mem 4G -c 2 --ntasks-per-node=4\nsrun a\n"};
}

/// The bytes get their right checksum, so that the reader goes on.
void use_model(const std::string& bytes) {
  const std::uint32_t checksum = hash_of(bytes);
  std::string file = std::string(model_heading) + bytes + std::string(sizeof(checksum), ' ');
  std::memcpy(&file[file.size() - sizeof(checksum)], &checksum, sizeof(checksum));
  const Model model = Model::load(save("input", file));
  Request request;
  request.user = "ann";
  request.parameters = {3};
  predicted_time(model, request);
  request.limit = 600;
  predicted_time(model, request, 60);
}

Seeds models() {
  Source source;
  source.path = save("input", "user,time,timelimit,joules\nann,5,9:00,70\nann,9,9:00,80\n");
  fit(read_history(source)).save("small.model");
  Seeds seeds;
  for (const std::string& file : {test::Folder::get("small.model"), stored("jobs.model.gz")}) {
    seeds.push_back(
        file.substr(0, file.size() - sizeof(std::uint32_t)).substr(model_heading.size()));
  }
  return seeds;
}

}  // namespace

std::vector<Target> predict_targets() {
  return {{"job_log", use_history, logs},
          {"job_table", use_history, tables},
          {"job_script", use_script, scripts},
          {"job_model", use_model, models}};
}

}  // namespace tesela::fuzz
