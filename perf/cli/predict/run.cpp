#include <fmt/format.h>

#include <algorithm>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/output_file.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/predict/commands.hpp"
#include "perf/cli/predict/reports.hpp"
#include "perf/cli/report.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::cli {
namespace {

using predict::either;
using predict::History;
using predict::is_known;
using predict::Job;
using predict::Model;
using predict::unknown;

std::string run_fit(const PredictOptions& options, bool json) {
  const History history = predict::read_history(options.source);
  predict::fit(history).save(options.output);
  return json ? fit_json(history, options.output)
              : history_text(history) + "wrote " + options.output + '\n';
}

std::string run_job(const PredictOptions& options, bool json) {
  predict::Request request = requested_job(options.submission, options.script);
  const Model model = Model::load(options.model);
  const std::vector<std::string>& names = model.parameters();
  request.parameters.resize(names.size(), static_cast<float>(unknown));
  std::map<std::string, std::string> given = options.parameters;
  // Otherwise it would be the sweep's last row's, which is often a peer.
  if (names == predict::sweep_parameters()) given.emplace("contender", "tesela");
  for (const auto& [name, value] : given) {
    const auto place = std::ranges::find(names, name);
    if (place == names.end()) {
      throw Error(fmt::format("the model has no parameter {}. It has {}", io::quote(name),
                              names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    }
    request.parameters[place - names.begin()] = predict::encode_parameter(value);
  }
  JobReport report{{}, {}, request.limit, model.size(predict::run_time)};
  const predict::Situation situation = model.situation(request, report.completion);
  report.forecast = model.forecast(situation, model.outlook(situation));
  report.usual_time = model.usual_time(situation);
  return json ? job_json(report) : job_text(report);
}

/// Where the last 30% of the ended jobs begin. A long queue may follow them.
std::size_t first_to_predict(const History& history) {
  std::vector<std::size_t> ended;
  for (std::size_t k = 0; k < history.jobs.size(); ++k) {
    if (history.jobs[k].outcome.is_over()) ended.push_back(k);
  }
  return ended.at(ended.size() * 7 / 10);
}

std::string run_evaluate(const PredictOptions& options, bool json) {
  const History history = predict::read_history(options.source);
  const std::size_t first = first_to_predict(history);
  const std::size_t total = history.jobs.size() - first;
  std::size_t tenths = 0;
  const auto predictions = predict::replay(history, first, [&](std::size_t done) {
    if (total < 1000 || done * 10 / total == tenths) return;
    tenths = done * 10 / total;
    print_text(fmt::format("predicted {} of {} jobs\n", done, total), stderr);
  });
  const predict::Evaluation evaluation = predict::evaluate(predictions);
  if (evaluation.time.model.jobs == 0) {
    throw Error(options.source.path + " is too short to evaluate: of the last 30% of its jobs, " +
                "none that ran was submitted after another had ended");
  }
  if (!options.output.empty()) io::write_file(options.output, predictions_csv(predictions));
  return json ? evaluation_json(evaluation, history)
              : history_text(history) + '\n' + evaluation_text(evaluation);
}

/// When the queue was listed, as far as its rows tell.
double latest_moment(const History& history) {
  double now = unknown;
  for (const Job& job : history.jobs) {
    const predict::Outcome& outcome = job.outcome;
    const double submit = job.request.submit > 0 ? job.request.submit : unknown;
    for (const double moment : {submit, outcome.start, outcome.start + outcome.time}) {
      now = std::fmax(now, moment);
    }
  }
  return now;
}

/// The jobs in the queue at `now`, with their starts if they are running.
std::vector<QueueReport::Entry> snapshot(const History& history, double now, bool is_past) {
  std::vector<QueueReport::Entry> entries;
  for (const Job& job : history.jobs) {
    const predict::Outcome& outcome = job.outcome;
    const bool is_gone = outcome.is_over() && (!is_past || either(outcome.end, now) <= now);
    if (is_gone || job.request.submit > now) continue;
    const double start =
        outcome.is_over() ? either(outcome.start, job.request.submit) : outcome.start;
    QueueReport::Entry entry{&job, outcome.state != predict::State::waiting, {}};
    if (start > now) entry.is_running = false;
    if (entry.is_running) entry.plan.start = either(start - now, -either(outcome.time, 0));
    entries.push_back(entry);
  }
  std::ranges::stable_sort(entries, {}, [](const QueueReport::Entry& entry) {
    return std::pair(!entry.is_running, -entry.job->priority);
  });
  return entries;
}

void predict_entry(const Model& model, const std::string& unit, QueueReport::Entry& entry) {
  const predict::Request& request = entry.job->request;
  predict::QueuedJob& plan = entry.plan;
  plan.size = unit == "nodes" ? request.nodes : request.processors;
  if (!is_known(plan.size)) {
    throw Error(
        fmt::format("job {0} has no count of {1}: name its column with --column {1}=NAME, "
                    "or give the cluster's size as --{2}",
                    io::quote(entry.job->id), unit, unit == "nodes" ? "processors" : "nodes"));
  }
  predict::Completion completion;
  const predict::Situation situation = model.situation(request, completion);
  const predict::Outlook outlook = model.outlook(situation);
  const predict::Forecast forecast = model.forecast(situation, outlook);
  plan.limit = request.limit;
  plan.time =
      entry.is_running ? model.time_after(-plan.start, situation, outlook) : forecast.time.value;
  plan.watts = forecast.energy.value / forecast.time.value;
}

void play(QueueReport& report) {
  std::vector<predict::QueuedJob> plans;
  double busy = 0;
  for (const QueueReport::Entry& entry : report.entries) {
    plans.push_back(entry.plan);
    if (entry.is_running) busy += entry.plan.size;
  }
  if (busy > report.capacity) {
    throw Error(fmt::format(
        "the running jobs take {} {}, and the cluster has {}{}", busy, report.unit, report.capacity,
        report.unit == "nodes" ? ": if jobs share nodes, give --processors" : ""));
  }
  predict::play_forward(plans, report.capacity);
  for (std::size_t k = 0; k < plans.size(); ++k) report.entries[k].plan = plans[k];
  report.loads = predict::load_over_time(plans, 40);
}

std::string run_queue(const PredictOptions& options, bool json) {
  const Model model = Model::load(options.model);
  predict::Source source = options.source;
  source.is_queue = true;
  source.parameters = model.parameters();
  const History history = predict::read_history(source);
  if (history.skipped.total() > 0) {
    const std::string rows =
        fmt::format("rows skipped: {}{}", history.skipped.total(), history.skipped.text());
    if (history.jobs.empty()) throw Error(source.path + " has no job that can be read; " + rows);
    print_text(rows + '\n', stderr);
  }
  QueueReport report;
  report.unit = options.nodes > 0 ? "nodes" : "processors";
  report.capacity = std::max(options.nodes, options.processors);
  report.has_power = model.size(predict::energy) > 0;
  if (!options.at.empty()) {
    report.now = predict::Calendar(source.dates).read(options.at);
    if (!history.has_clock || !is_known(report.now))
      throw Error("--at needs a date, and jobs with dates");
  } else if (history.has_clock) {
    report.now = latest_moment(history);
  }
  report.entries = snapshot(history, report.now, !options.at.empty());
  if (report.entries.empty() && !history.jobs.empty() && options.at.empty()) {
    throw Error("every job in " + source.path +
                " has ended: --at DATE takes the queue as it was then");
  }
  for (QueueReport::Entry& entry : report.entries) predict_entry(model, report.unit, entry);
  play(report);
  if (!options.output.empty()) io::write_file(options.output, queue_page(report));
  return json ? queue_json(report, history) : queue_text(report);
}

std::string run_action(const PredictOptions& options, bool json) {
  switch (options.action) {
    case PredictOptions::Action::fit:
      return run_fit(options, json);
    case PredictOptions::Action::job:
      return run_job(options, json);
    case PredictOptions::Action::queue:
      return run_queue(options, json);
    default:
      return run_evaluate(options, json);
  }
}

}  // namespace

std::string run_predict(const PredictOptions& options, bool json) {
  const predict::Source& source = options.source;
  std::FILE* const stream = check_outputs({source.path, source.join, source.power, options.model},
                                          {options.output}, json);
  if (stream == stdout) return run_action(options, json);
  print_text(run_action(options, json), stream);
  return "";
}

}  // namespace tesela::cli
