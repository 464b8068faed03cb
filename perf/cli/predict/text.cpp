#include <fmt/format.h>

#include <array>
#include <ctime>

#include "interfaces/io/fields.hpp"
#include "perf/cli/output/chart.hpp"
#include "perf/cli/output/columns.hpp"
#include "perf/cli/output/csv.hpp"
#include "perf/cli/output/html.hpp"
#include "perf/cli/predict/reports.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {
namespace {

using io::printable;
using predict::is_known;
using Cells = std::vector<std::vector<std::string>>;

constexpr const char* no_energy = "unknown: the history has no energy readings";

std::string figure(const char* format, double value) {
  return is_known(value) ? fmt::format(fmt::runtime(format), value) : "-";
}

/// As sbatch takes it.
std::string clock_text(double seconds) {
  if (!is_known(seconds)) return "-";
  const long whole = std::lround(seconds);
  return fmt::format("{}{:02}:{:02}:{:02}", whole >= 86400 ? fmt::format("{}-", whole / 86400) : "",
                     whole / 3600 % 24, whole / 60 % 60, whole % 60);
}

std::string time_text(double seconds) {
  return seconds < 10 ? duration(seconds) : clock_text(seconds);
}

std::string energy_text(double joules) {
  if (joules < 3600) return figure(joules < 999 ? "{:.3g} J" : "{:.0f} J", joules);
  const double hours = joules / 3600;
  if (hours < 999) return figure("{:.3g} Wh", hours);
  return figure(hours < 999e3 ? "{:.3g} kWh" : "{:.0f} kWh", hours / 1000);
}

std::string date_text(double moment) {
  const auto whole = static_cast<std::time_t>(moment);
  std::tm fields{};
  std::array<char, 64> text{};
  if (localtime_r(&whole, &fields)) std::strftime(text.data(), text.size(), "%F %R", &fields);
  return text.data();
}

std::string tally_text(const char* what, const predict::Tally& tally) {
  return tally.total() == 0 ? "" : fmt::format("{}: {}{}\n", what, tally.total(), tally.text());
}

std::string queue_summary(const QueueReport& report) {
  const auto running = std::ranges::count(report.entries, true, &QueueReport::Entry::is_running);
  return fmt::format("{} running and {} waiting on {} {}{}", running,
                     std::ssize(report.entries) - running, report.capacity, report.unit,
                     is_known(report.now) ? ", at " + date_text(report.now) : "");
}

Cells job_cells(const QueueReport& report) {
  Cells cells{{"job", "user", "name", report.unit, "limit", "starts in", "start", "runs for",
               "ends in", "energy"}};
  for (const auto& [job, is_running, plan] : report.entries) {
    cells.push_back({printable(job->id), printable(job->request.user), printable(job->request.name),
                     figure("{:.0f}", plan.size), clock_text(plan.limit),
                     is_running             ? "running"
                     : is_known(plan.start) ? clock_text(plan.start)
                                            : "too large",
                     is_known(report.now + plan.start) ? date_text(report.now + plan.start) : "-",
                     clock_text(plan.time), clock_text(plan.end()),
                     energy_text(plan.watts * plan.time)});
  }
  return cells;
}

Cells load_cells(const QueueReport& report) {
  Cells cells{{"from", "to", "busy " + report.unit, "load", "power"}};
  for (const predict::Load& load : report.loads) {
    cells.push_back({clock_text(load.from), clock_text(load.to), figure("{:.1f}", load.busy),
                     figure("{:.0f}%", 100 * load.busy / report.capacity),
                     report.has_power ? figure("{:.2f} kW", load.watts / 1000) : "-"});
  }
  return cells;
}

std::string html_table(const Cells& cells) {
  std::string html;
  for (const auto& row : cells) {
    const char* tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{}>{}", tag, escape_html(cell));
    html += '\n';
  }
  return R"(<div class="wide"><table>)" + html + "</table></div>\n";
}

std::string errors_text(const char* title, const predict::QuantityReport& report,
                        std::string (*amount)(double)) {
  Cells cells{{title, "jobs", "accuracy", "mean error", "percentage error"}};
  const auto add = [&](const char* name, const predict::Errors& errors) {
    if (errors.jobs == 0) return;
    cells.push_back({name, std::to_string(errors.jobs), figure("{:.3f}", errors.accuracy),
                     amount(errors.absolute), figure("{:.1f}%", errors.percentage)});
  };
  add("Tesela", report.model);
  add("request", report.request);
  add("last two", report.last_two);
  return columns(cells) + figure("The 80% ranges cover {:.1f}% of jobs.\n", 100 * report.coverage);
}

}  // namespace

Census::Census(const predict::History& history) {
  for (const predict::Job& job : history.jobs) {
    if (!job.outcome.ran()) continue;
    ++ran;
    if (is_known(job.outcome.energy)) ++with_energy;
    if (job.outcome.state == predict::State::killed_at_limit) ++killed;
  }
}

std::string history_text(const predict::History& history) {
  const Census census(history);
  return fmt::format("jobs ({}): {}, of which {} with energy and {} killed at their limit\n",
                     history.format, census.ran, census.with_energy, census.killed) +
         tally_text("rows skipped", history.skipped) +
         tally_text("power samples skipped", history.skipped_samples) +
         tally_text("jobs that the samples give no energy", history.unmetered);
}

std::string job_text(const JobReport& report) {
  const predict::Forecast& forecast = report.forecast;
  const auto ranged = [](const predict::Estimate& estimate, std::string (*amount)(double)) {
    return fmt::format("{}  (80% range: {} to {})", amount(estimate.value), amount(estimate.low),
                       amount(estimate.high));
  };
  // One notation for the whole line.
  const auto seconds = [](double time) { return fmt::format("{:.3g} s", time); };
  const bool is_brief = forecast.time.low < 10 && forecast.time.high < 999;
  std::string text = fmt::format(
      "time             {}\nenergy           {}\nsuggested limit  {}{}\n",
      ranged(forecast.time, is_brief ? +seconds : clock_text),
      is_known(forecast.energy.value) ? ranged(forecast.energy, energy_text) : no_energy,
      clock_text(forecast.suggested_limit),
      is_known(report.requested_limit) ? "  (requested: " + clock_text(report.requested_limit) + ')'
                                       : "");
  if (report.usual_time > 1.1 * report.requested_limit) {
    text += fmt::format("The limit looks too short: this user's last such jobs took about {}.\n",
                        time_text(report.usual_time));
  } else if (forecast.chance_of_kill >= 0.1) {
    text +=
        fmt::format("Going by similar jobs, its chance of being killed at {} limit is {:.0f}%.\n",
                    is_known(report.requested_limit) ? "the requested" : "a usual",
                    100 * forecast.chance_of_kill);
  }
  if (forecast.is_new_user || forecast.is_new_job) {
    text += fmt::format("The history has not seen this {}, so the ranges are wider.\n",
                        forecast.is_new_user ? "user" : "job");
  }
  if (report.jobs_learnt < 30) {
    text += fmt::format("The history has too few jobs ({}) to calibrate the ranges.\n",
                        report.jobs_learnt);
  }
  const auto& [assumed, ignored] = report.completion;
  if (!assumed.empty()) {
    text += fmt::format("Taken from the latest similar job: {}.\n", fmt::join(assumed, ", "));
  }
  if (!ignored.empty()) {
    text += fmt::format("Not in the history, so nothing was learnt of: {}.\n",
                        fmt::join(ignored, ", "));
  }
  return text;
}

std::string queue_text(const QueueReport& report) {
  if (report.entries.empty()) return queue_summary(report) + '\n';
  return fmt::format("{}\n\n{}\n{}{}", queue_summary(report), columns(job_cells(report)),
                     columns(load_cells(report)),
                     report.has_power ? "" : fmt::format("Power is {}.\n", no_energy));
}

std::string queue_page(const QueueReport& report) {
  const Cells table = load_cells(report);
  const double horizon = report.loads.empty() ? 0 : report.loads.back().to;
  const bool in_hours = horizon > 4 * 3600;
  std::vector<std::string> ticks;
  Line busy{"busy " + report.unit, 0, {}};
  Line capacity{"the cluster's size", 0, {}, true};
  Line power{"the jobs' power", 1, {}};
  for (std::size_t k = 0; k < report.loads.size(); ++k) {
    const predict::Load& load = report.loads[k];
    const auto& row = table[k + 1];
    const std::string span = row[0] + " to " + row[1] + ": ";
    ticks.push_back(fmt::format("{:.4g}", load.from / (in_hours ? 3600 : 60)));
    busy.marks.push_back({k, load.busy, 0, span + row[2]});
    capacity.marks.push_back({k, static_cast<double>(report.capacity), 0, ""});
    if (report.has_power) power.marks.push_back({k, load.watts / 1000, 0, span + row[4]});
  }
  const std::string axis = in_hours ? "hours from now" : "minutes from now";
  std::vector<Line> lines{busy, capacity};
  const std::string charts =
      line_chart(axis, ticks, report.unit, lines) + line_chart(axis, ticks, "kW", {power});
  if (report.has_power) lines.push_back(power);
  return html_page(
      "Predicted queue",
      paragraph("note", queue_summary(report) + ". Jobs yet to be submitted are not counted.") +
          "<h2>Load and power</h2>\n" + legend(lines) + charts +
          paragraph("note", report.has_power
                                ? "Each point is a mean until the next. Idle nodes are not counted."
                                : fmt::format("Power is {}.", no_energy)) +
          "<h2>Jobs</h2>\n" + html_table(job_cells(report)) + "<h2>Over time</h2>\n" +
          html_table(table));
}

std::string evaluation_text(const predict::Evaluation& evaluation) {
  std::string text = errors_text("time", evaluation.time, time_text);
  if (is_known(evaluation.limit_enough)) {
    text += figure("The suggested limit is enough for {:.1f}% of jobs that finish",
                   100 * evaluation.limit_enough);
    if (is_known(evaluation.limit_over_request)) {
      text += figure(", and is {:.0f}% of the request at the median",
                     100 * evaluation.limit_over_request);
    }
    text += ".\n";
  }
  return text + '\n' +
         (evaluation.energy.model.jobs > 0 ? errors_text("energy", evaluation.energy, energy_text)
                                           : "Energy is not evaluated: these jobs have no "
                                             "readings, or none came before them.\n");
}

std::string predictions_csv(const std::vector<predict::Prediction>& predictions) {
  std::string text =
      "id,time,time_low,time_high,suggested_limit,energy,energy_low,energy_high,actual_time,"
      "actual_energy,requested_limit,format_version\n";
  for (const predict::Prediction& prediction : predictions) {
    const predict::Job& job = *prediction.job;
    const predict::Forecast& forecast = prediction.forecast;
    std::vector<std::string> fields{csv_text(job.id)};
    for (const double value : {forecast.time.value, forecast.time.low, forecast.time.high,
                               forecast.suggested_limit, forecast.energy.value, forecast.energy.low,
                               forecast.energy.high, actual(job.outcome, predict::run_time),
                               actual(job.outcome, predict::energy), job.request.limit, 1.0}) {
      fields.push_back(is_known(value) ? fmt::format("{:.8g}", value) : "");
    }
    text += csv_line(fields);
  }
  return text;
}

}  // namespace tesela::cli
