#include "perf/cli/simulate/timelines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "interfaces/io/output_file.hpp"
#include "perf/cli/output/chart.hpp"
#include "perf/cli/output/csv.hpp"
#include "perf/cli/output/html.hpp"
#include "perf/simulator/formats/json_stream.hpp"

namespace tesela::cli {
namespace {

using simulator::count;
using simulator::Id;
using simulator::none;
using simulator::Problem;
using simulator::Schedule;
using simulator::Slot;

constexpr Id most_lanes = 512;
constexpr double most_bars = 30'000;
constexpr double chart_width = 1000;
constexpr double label_width = 130;
/// Okabe and Ito's, and a grey for the rest.
constexpr const char* colours[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                   "#56b4e9", "#cc79a7", "#f0e442", "#888"};
constexpr Id other_colour = std::size(colours) - 1;

const std::string& kernel_of(const Problem& problem, Id task) {
  return problem.graph().kinds[problem.graph().tasks[task].kind].kernel;
}

/// Colours stand for the jobs of a queue, and otherwise for the kernels that take longest.
class Palette {
public:
  Palette(const Problem& problem, const Schedule& schedule) : problem_(problem) {
    std::map<std::string, double> times;
    for (Id task = 0; task < problem.tasks(); ++task)
      times[group(task)] += schedule.slots[task].end - schedule.slots[task].start;
    for (const auto& [name, time] : times) {
      if (time > 0) groups_.push_back(name);
    }
    std::ranges::stable_sort(groups_, {}, [&](const std::string& name) { return -times[name]; });
    if (count(groups_) <= other_colour) return;
    groups_.resize(other_colour);
    groups_.emplace_back("others");
  }

  [[nodiscard]] const char* colour(Id task) const {
    const auto position = std::ranges::find(groups_, group(task)) - groups_.begin();
    return colours[std::min<std::ptrdiff_t>(position, other_colour)];
  }

  [[nodiscard]] std::string legend() const {
    std::string html = "<p class=\"legend\">";
    for (Id i = 0; i < count(groups_); ++i) {
      html += fmt::format("<span><b style=\"color:{}\">&#9632;</b> {}</span>", colours[i],
                          groups_[i].empty() ? "task" : escape_html(groups_[i]));
    }
    return html + "</p>\n";
  }

private:
  [[nodiscard]] std::string group(Id task) const {
    const simulator::TaskGraph& graph = problem_.graph();
    return graph.jobs.size() > 1 ? fmt::format("job {}", graph.tasks[task].job)
                                 : kernel_of(problem_, task);
  }

  const Problem& problem_;
  std::vector<std::string> groups_;
};

/// Tasks that together last no longer than `grain` share a bar.
std::string lane_bars(const Problem& problem, const Schedule& schedule, const Palette& palette,
                      std::vector<Id> tasks, double grain, double horizon) {
  const auto slot = [&](Id task) -> const Slot& { return schedule.slots[task]; };
  const auto length = [&](Id task) { return slot(task).end - slot(task).start; };
  std::ranges::sort(tasks, {}, [&](Id task) { return slot(task).start; });
  const double scale = chart_width / horizon;
  std::string svg;
  for (auto first = tasks.begin(), last = first; first != tasks.end(); first = last) {
    const double start = slot(*first).start;
    double busy = 0;
    do {
      busy += length(*last++);
    } while (last != tasks.end() && slot(*last).end - start <= grain);
    const Id longest = *std::ranges::max_element(first, last, {}, length);
    const std::string name =
        last - first > 1 ? fmt::format("{} tasks", last - first)
                         : problem.graph().name(longest) + ' ' + kernel_of(problem, longest);
    svg += fmt::format(
        R"(<rect x="{:.2f}" width="{:.2f}" height="12" fill="{}"><title>{}: {:.6g} to {:.6g}</title></rect>)",
        start * scale, busy * scale, palette.colour(longest), escape_html(name), start,
        slot(last[-1]).end);
  }
  return svg;
}

std::string gantt_chart(const Problem& problem, const Schedule& schedule, const Palette& palette,
                        double horizon) {
  std::map<Id, std::vector<Id>> lanes;
  for (Id task = 0; task < problem.tasks(); ++task) {
    const Slot& slot = schedule.slots[task];
    if (slot.worker != none && slot.end > slot.start) lanes[slot.worker].push_back(task);
  }
  const Id shown = std::min(count(lanes), most_lanes);
  const double grain =
      problem.tasks() > most_bars ? horizon * std::max(2 * shown / most_bars, 1 / chart_width) : 0;
  const int height = 14 * shown;
  std::string svg;
  const double step = tick_step(horizon);
  for (int tick = 0; tick * step <= horizon; ++tick) {
    const double x = chart_width * tick * step / horizon;
    svg += fmt::format(R"(<path class="rule" d="M{:.2f} 0V{}"/>)", x, height);
    // Above too, since a chart may be taller than the window.
    for (const int y : {-6, height + 14}) {
      svg += fmt::format(R"(<text x="{:.2f}" y="{}" text-anchor="middle">{:.4g} {}</text>)", x, y,
                         tick * step, escape_html(unit_of(problem)));
    }
  }
  auto lane = lanes.begin();
  for (Id row = 0; row < shown; ++row, ++lane) {
    svg += fmt::format(
        "\n"
        R"svg(<g transform="translate(0 {})"><text x="-6" y="10" text-anchor="end">{}</text>{}</g>)svg",
        14 * row, problem.worker_name(lane->first),
        lane_bars(problem, schedule, palette, std::move(lane->second), grain, horizon));
  }
  std::string html = fmt::format(
      R"(<svg class="gantt" viewBox="{} -20 {} {}" role="img" aria-label="Gantt chart">{}</svg>)"
      "\n",
      -label_width, chart_width + 1.5 * label_width, height + 40, svg);
  if (shown == problem.workers()) return html;
  return html +
         paragraph("note", fmt::format("It shows {} of the {} workers; {} had no work.", shown,
                                       problem.workers(), problem.workers() - count(lanes)));
}

}  // namespace

const char* const gantt_style = R"(
.gantt { width: 100%; font-size: 11px; fill: #444 }
.gantt rect { stroke: #fff; stroke-width: .25 } .gantt rect:hover { stroke: #000; stroke-width: 1 }
)";

std::string unit_of(const Problem& problem) {
  return problem.platform().in_seconds ? "s" : problem.graph().unit;
}

void write_schedule(const Problem& problem, const Schedule& schedule, const std::string& path) {
  io::OutputFile file(path);
  file.write("task,worker,start,end\n");
  for (Id task = 0; task < problem.tasks(); ++task) {
    const auto [worker, start, end] = schedule.slots[task];
    file.write(fmt::format("{},{},{},{}\n", csv_text(problem.graph().name(task)),
                           worker == none ? "" : std::to_string(worker), start, end));
  }
  file.commit();
}

void write_perfetto(const Problem& problem, const Schedule& schedule, const std::string& path) {
  const std::string unit = unit_of(problem);
  const double microseconds = unit == "s" ? 1e6 : unit == "flop" ? 1e-3 : 1e3;
  io::OutputFile file(path);
  file.write(R"({"otherData": {"format": "tesela-simulation", "version": 1}, "traceEvents": [)");
  for (Id worker = 0; worker < problem.workers(); ++worker) {
    file.write(fmt::format(
        R"({}{{"ph": "M", "name": "thread_name", "pid": 1, "tid": {}, "args": {{"name": "{}"}}}})",
        worker == 0 ? "\n" : ",\n", worker + 1, problem.worker_name(worker)));
  }
  for (Id task = 0; task < problem.tasks(); ++task) {
    const auto [worker, start, end] = schedule.slots[task];
    if (worker == none) continue;
    const std::string name = simulator::json_string(problem.graph().name(task));
    const std::string& kernel = kernel_of(problem, task);
    file.write(fmt::format(
        ",\n"
        R"({{"ph": "X", "name": {}, "pid": 1, "tid": {}, "ts": {}, "dur": {}, "args": {{"id": {}}}}})",
        kernel.empty() ? name : simulator::json_string(kernel), worker + 1, start * microseconds,
        (end - start) * microseconds, name));
  }
  file.write("\n]}\n");
  file.commit();
}

std::string gantt_charts(const Problem& problem, const std::vector<NamedSchedule>& schedules) {
  const Palette palette(problem, schedules.front().second);
  std::string html = palette.legend();
  for (const auto& [name, schedule] : schedules) {
    // Charts share an axis, unless that would squeeze one out of sight.
    double horizon = 0;
    for (const auto& [other, rival] : schedules) {
      if (rival.makespan <= 4 * schedule.makespan) horizon = std::max(horizon, rival.makespan);
    }
    html += fmt::format("<h2>{}: {:.4g} {}</h2>\n{}", name, schedule.makespan,
                        escape_html(unit_of(problem)),
                        gantt_chart(problem, schedule, palette, horizon > 0 ? horizon : 1));
  }
  return html;
}

}  // namespace tesela::cli
