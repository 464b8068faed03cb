#include "perf/cli/train/report.hpp"

#include <fmt/core.h>

#include "perf/cli/json.hpp"
#include "perf/cli/output/chart.hpp"
#include "perf/cli/output/columns.hpp"
#include "perf/cli/output/html.hpp"
#include "perf/learn/standings.hpp"

namespace tesela::cli {
namespace {

using learn::Comparison;
using learn::Contestant;
using learn::count;
using learn::Entry;
using learn::Group;
using learn::Standing;
using Rows = std::vector<std::vector<std::string>>;

Rows standings_table(const Comparison& comparison, const Group& group) {
  Rows rows{{"scheduler", "makespan", "over seeds", "worst case", "loses", "utilisation",
             "job slowdown", "us a task"}};
  for (const Entry& entry : entries_of(comparison)) {
    const Standing s(comparison, entry, group);
    rows.push_back(
        {entry.name, fmt::format("{:.3f}", s.makespan),
         entry.members.size() > 1 ? fmt::format("{:.3f}-{:.3f}", s.best_seed, s.worst_seed) : "",
         fmt::format("{:.3f}", s.worst_case), fmt::format("{:.0f}%", 100 * s.losses),
         fmt::format("{:.1f}%", 100 * s.utilisation), fmt::format("{:.2f}", s.slowdown),
         fmt::format("{:.1f}", s.microseconds)});
  }
  return rows;
}

/// Each network's makespan over each rival's.
Rows duel_table(const Comparison& comparison, const Group& group) {
  const std::vector<Entry> rivals = rivals_of(comparison);
  Rows rows{{"makespan over"}};
  for (const Entry& rival : rivals) rows[0].push_back(rival.name);
  for (const Entry& network : networks_of(comparison)) {
    rows.push_back({network.name});
    for (const Entry& rival : rivals)
      rows.back().push_back(fmt::format("{:.3f}", ratio(network, *rival.members[0], group)));
  }
  return rows;
}

Rows detail_table(const Comparison& comparison) {
  const Contestant& heft = comparison.teachers[0];
  std::vector<Entry> entries = networks_of(comparison);
  std::erase_if(entries, [](const Entry& entry) { return !entry.members[0]->samples; });
  entries.insert(entries.begin(), {comparison.perturbed.name, {&comparison.perturbed}});
  Rows rows{{"", "cases", "best teacher"}};
  for (const Entry& entry : entries) rows[0].push_back(entry.name);
  for (const Group& group : detailed_groups(comparison)) {
    const auto over_heft = [&](const Contestant& teacher) { return ratio(teacher, heft, group); };
    const Contestant& best = *std::ranges::min_element(comparison.teachers, {}, over_heft);
    rows.push_back({group.name, std::to_string(group.cases.size()),
                    fmt::format("{} {:.3f}", best.name, over_heft(best))});
    for (const Entry& entry : entries)
      rows.back().push_back(fmt::format("{:.3f}", ratio(entry, heft, group)));
  }
  return rows;
}

std::string heading(const Training& training, const Group& group) {
  return fmt::format("{}: {} {} cases", group.name, group.cases.size(),
                     training.is_held_out ? "held-out" : "trained-on");
}

std::string verdict(const Training& training) {
  const learn::Run& best = training.best();
  return fmt::format(
      "Trained by {}.\nThe best on validation is {} with seed {}, at {:.3f} of heft's makespan.\n",
      training.recipe, name_of(best.model.variant), best.seed, best.curve.back().validation);
}

std::string html_table(const Rows& rows) {
  std::string html;
  for (const auto& row : rows) {
    const char* const cell = html.empty() ? "th" : "td";
    html += "\n<tr>";
    for (const std::string& text : row) {
      html += fmt::format("<{}{}>{}", cell, &text == row.data() ? "" : R"( class="figure")",
                          escape_html(text));
    }
  }
  return R"(<div class="wide"><table>)" + html + "</table></div>\n";
}

/// For each variant, the mean over its seeds of `value` in the rounds from `first` to `last`.
std::string learning_chart(const Training& training, int first, int last, const std::string& name,
                           double (*value)(const learn::Run::Round&), std::vector<Line>& lines) {
  std::vector<std::string> ticks;
  for (int round = first; round <= last; ++round) ticks.push_back(std::to_string(round));
  lines.clear();
  for (const Entry& entry : networks_of(training.comparison)) {
    if (!entry.members[0]->samples) continue;
    Line& line = lines.emplace_back(Line{entry.name, lines.size(), {}});
    for (int round = first; round <= last; ++round) {
      std::vector<double> values;
      values.reserve(entry.members.size());
      for (const Contestant* member : entry.members)
        values.push_back(value(member->run->curve[round]));
      const double mean = std::reduce(values.begin(), values.end()) / count(values);
      const auto [least, most] = std::ranges::minmax(values);
      if (mean > 0) {
        line.marks.push_back({static_cast<std::size_t>(round - first), mean, (most - least) / mean,
                              fmt::format("{}, round {}: {:.3g}", entry.name, round, mean)});
      }
    }
  }
  return line_chart("round", ticks, name, lines);
}

std::string learning_curves(const Training& training) {
  const int rounds = count(training.runs[0].curve) - 1;
  std::vector<Line> lines;
  std::string charts = learning_chart(
      training, 0, rounds, "% shorter than heft, on validation",
      [](const learn::Run::Round& round) { return 100 * (1.0 - round.validation); }, lines);
  charts += learning_chart(
      training, 1, training.imitation_rounds, "imitation loss",
      [](const learn::Run::Round& round) -> double { return round.loss; }, lines);
  return "<h2>Learning curves</h2>\n" +
         paragraph("note",
                   "With one sample. Whiskers span the seeds, and a round in which a "
                   "variant is no shorter than heft has no point.") +
         legend(lines) + charts;
}

}  // namespace

std::string training_text(const Training& training) {
  const Comparison& comparison = training.comparison;
  std::string text = verdict(training);
  for (const Group& group : main_groups(comparison))
    text += '\n' + heading(training, group) + '\n' + columns(standings_table(comparison, group));
  const Rows details = detail_table(comparison);
  return details.size() > 1 ? text + "\nunlike workers, in detail\n" + columns(details) : text;
}

std::string training_json(const Training& training) {
  const Comparison& comparison = training.comparison;
  Json report{{"recipe", training.recipe},
              {"held_out", training.is_held_out},
              {"best", &training.best() - training.runs.data()},
              {"runs", Json::array()},
              {"groups", Json::array()}};
  for (const learn::Run& run : training.runs) {
    Json& fields = report["runs"].emplace_back(
        Json{{"variant", name_of(run.model.variant)}, {"seed", run.seed}});
    for (const auto [loss, validation] : run.curve)
      fields["curve"].push_back({{"loss", loss}, {"validation", validation}});
  }
  std::vector<Group> groups = main_groups(comparison);
  for (Group& group : detailed_groups(comparison)) groups.push_back(std::move(group));
  for (const Group& group : groups) {
    Json& fields =
        report["groups"].emplace_back(Json{{"name", group.name}, {"cases", group.cases.size()}});
    for (const Entry& entry : entries_of(comparison)) {
      const Standing s(comparison, entry, group);
      fields["schedulers"][entry.name] = {
          {"makespan", s.makespan},     {"best_seed", s.best_seed},
          {"worst_seed", s.worst_seed}, {"worst_case", s.worst_case},
          {"losses", s.losses},         {"utilisation", s.utilisation},
          {"job_slowdown", s.slowdown}, {"microseconds_per_task", s.microseconds}};
    }
  }
  return dump(json_report("tesela-training", report));
}

std::string training_page(const Training& training) {
  const Comparison& comparison = training.comparison;
  std::string body = paragraph("note", verdict(training)) + learning_curves(training);
  for (const Group& group : main_groups(comparison)) {
    body +=
        fmt::format("<h2>{}</h2>\n", escape_html(heading(training, group))) +
        paragraph("note",
                  "Makespans are geometric means over heft's; less is better. A scheduler loses "
                  "where some teacher is over 3% shorter. Its time includes one simulation.") +
        html_table(standings_table(comparison, group)) +
        "<h3>Each network against each rival</h3>\n" + html_table(duel_table(comparison, group));
  }
  if (const Rows details = detail_table(comparison); details.size() > 1)
    body += "<h2>Unlike workers, in detail</h2>\n" + html_table(details);
  return html_page("Learned schedulers", body, "tr:nth-child(even) { background: #f4f4f4 }");
}

}  // namespace tesela::cli
