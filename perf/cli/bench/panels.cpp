#include "perf/cli/bench/panels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "perf/cli/bench/cells.hpp"
#include "perf/cli/output/chart.hpp"
#include "perf/cli/output/html.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {
namespace {

using Points = std::vector<const bench::Point*>;
using Axes = std::set<std::string>;

// Points that differ in how a problem is run share a panel, as lines of their own.
const Axes everyones_settings{"grid", "block", "threads"};
const Axes teselas_settings{"grid", "block", "threads",    "interface",
                            "gpus", "tile",  "gpu_memory", "scheduler"};

/// The position of `item`, which is added if it is new.
std::size_t position_in(std::vector<std::string>& items, const std::string& item) {
  const auto position = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (position == items.size()) items.push_back(item);
  return position;
}

/// In the order of their first points.
template <class Key>
std::vector<std::pair<std::string, Points>> group(const Points& points, const Key& key) {
  std::vector<std::string> keys;
  std::vector<std::pair<std::string, Points>> groups;
  for (const bench::Point* point : points) {
    const std::size_t position = position_in(keys, key(*point));
    if (position == groups.size()) groups.emplace_back(keys.back(), Points());
    groups[position].second.push_back(point);
  }
  return groups;
}

/// The values on an axis, numbers in rising order and words as they came.
std::vector<std::string> ticks_on(const std::string& axis, const Points& points) {
  Cells cells;
  for (const bench::Point* point : points) cells.push_back(cell_named(coordinates(*point), axis));
  std::ranges::stable_sort(cells, {}, [](const Cell& cell) {
    if (const auto* count = std::get_if<Index>(&cell.value)) return static_cast<double>(*count);
    return std::holds_alternative<double>(cell.value) ? std::get<double>(cell.value) : 0;
  });
  std::vector<std::string> ticks;
  for (const Cell& cell : cells) position_in(ticks, cell.text);
  return ticks;
}

/// Empty if nothing but words such as the type varies, which make no line.
std::string choose_axis(const Points& points) {
  std::string chosen;
  std::size_t most = 1;
  for (const char* axis : {"n", "threads", "gpus", "tile", "grid", "block", "aspect", "nrhs",
                           "condition", "gpu_memory", "scheduler"}) {
    const std::size_t values = ticks_on(axis, points).size();
    if (values > most) chosen = axis;
    if (chosen == "n") break;
    most = std::max(most, values);
  }
  return chosen;
}

constexpr const char* speedup_name = "Speedup over the fastest peer";

const char* rate_name(bool timed) { return timed ? "Milliseconds (lower is faster)" : "GFLOP/s"; }

/// The line at a speedup of 1.
Line level_line(std::size_t ticks) {
  Line level{"", 0, {}, true};
  for (std::size_t k = 0; k < ticks; ++k) level.marks.push_back({k, 1, 0, ""});
  return level;
}

Points without_references(const std::vector<bench::Point>& points) {
  Points asked;
  for (const bench::Point& point : points) {
    if (!point.is_reference) asked.push_back(&point);
  }
  return asked;
}

/// A point's coordinates in words, but for some.
std::string labels_of(const bench::Point& point, const Axes& left_out) {
  std::string text;
  for (const Cell& cell : coordinates(point)) {
    if (!cell.is_empty() && !left_out.contains(cell.name))
      text += (text.empty() ? "" : ", ") + label(cell);
  }
  return text;
}

class Panel {
public:
  /// A line's name keeps its colour from one panel to the next, by its place in `colours`.
  Panel(const Points& points, std::string axis, std::vector<std::string>& colours)
      : axis_(std::move(axis)),
        ticks_(ticks_on(axis_, points)),
        colours_(colours),
        timed_(points.front()->flops == 0) {
    for (const std::string& setting : teselas_settings) {
      if (setting != axis_ && ticks_on(setting, points).size() > 1) varied_.insert(setting);
    }
    for (const bench::Point* point : points) add(*point);
  }

  [[nodiscard]] std::string html(const std::string& heading) const {
    std::vector<Line> rates = rates_;
    if (!gemm_.marks.empty()) rates.push_back(gemm_);
    std::vector<Line> speedups = speedups_;
    if (!speedups.empty()) speedups.push_back(level_line(ticks_.size()));
    return fmt::format("<section><h3>{}</h3>{}{}{}</section>\n", escape_html(heading),
                       legend(rates), line_chart(axis_, ticks_, rate_name(timed_), rates),
                       line_chart(axis_, ticks_, speedup_name, speedups));
  }

private:
  void add(const bench::Point& point) {
    const Cells place = coordinates(point);
    const std::size_t position = position_in(ticks_, cell_named(place, axis_).text);
    for (const bench::Result& result : point.results) {
      if (!result.has_figures()) continue;
      const bool ours = &result == &point.results.front();
      std::string name = result.contender;
      for (const Cell& cell : place) {
        const bool matters = ours || everyones_settings.contains(cell.name);
        if (matters && varied_.contains(cell.name)) name += ", " + label(cell);
      }
      const double rate = gflops(point.flops, result.median_seconds);
      const std::string note = fmt::format("{}: {}, {}", title(point), result.contender,
                                           duration(result.median_seconds));
      mark(line_named(rates_, name),
           {position, timed_ ? 1e3 * result.median_seconds : rate, result.spread,
            timed_ ? note : fmt::format("{}, {:.1f} GFLOP/s", note, rate)});
      if (const bench::Result* peer = fastest_peer(point); ours && peer) {
        const double speedup = result.speedup.value_or(0);
        mark(line_named(speedups_, name),
             {position, speedup, 0,
              fmt::format("{}: {:.2f} over {}", title(point), speedup, peer->contender)});
      }
    }
    if (point.gemm_rate) mark(gemm_, {position, *point.gemm_rate / 1e9, 0, ""});
  }

  Line& line_named(std::vector<Line>& lines, const std::string& name) {
    const auto found = std::ranges::find(lines, name, &Line::name);
    if (found != lines.end()) return *found;
    return lines.emplace_back(Line{name, position_in(colours_, name), {}});
  }

  /// A peer runs again for each of Tesela's own settings, and shows its best.
  void mark(Line& line, const Mark& added) const {
    const auto found = std::ranges::find(line.marks, added.position, &Mark::position);
    if (found == line.marks.end()) {
      line.marks.push_back(added);
    } else if ((added.value < found->value) == timed_) {
      *found = added;
    }
  }

  std::string axis_;
  std::vector<std::string> ticks_;
  std::vector<std::string>& colours_;
  bool timed_;  ///< the routine has no flop count
  Axes varied_;
  std::vector<Line> rates_;
  std::vector<Line> speedups_;
  Line gemm_{"reference gemm", 0, {}, true};
};

}  // namespace

std::string chart_panels(const std::vector<bench::Point>& points) {
  const Points asked = without_references(points);
  std::string html;
  std::vector<std::string> colours;
  for (const auto& routine :
       group(asked, [](const bench::Point& point) { return point.problem.routine.text(); })) {
    const Points& family = routine.second;
    const std::string axis = choose_axis(family);
    if (axis.empty()) continue;
    Axes in_lines{axis};
    for (const std::string& setting : teselas_settings) {
      if (ticks_on(setting, family).size() > 1) in_lines.insert(setting);
    }
    const auto heading = [&](const bench::Point& point) { return labels_of(point, in_lines); };
    for (const auto& [name, members] : group(family, heading))
      html += Panel(members, axis, colours).html(name);
  }
  return html;
}

std::string summary_chart(const std::vector<bench::Point>& points) {
  const Points asked = without_references(points);
  const std::string varied = choose_axis(asked);
  const std::string axis = varied.empty() ? "n" : varied;
  std::vector<std::string> ticks = ticks_on(axis, asked);
  Axes alike{axis};
  for (const Cell& cell : coordinates({})) {
    std::vector<std::string> values = ticks_on(cell.name, asked);
    std::erase(values, "-");
    if (values.size() < 2 && cell.name != "routine") alike.insert(cell.name);
  }
  const bool has_peers = std::ranges::any_of(
      asked, [](const bench::Point* point) { return fastest_peer(*point) != nullptr; });
  const bool timed =
      std::ranges::any_of(asked, [](const bench::Point* point) { return point->flops == 0; });
  std::vector<Line> lines;
  for (const auto& [name, members] :
       group(asked, [&](const bench::Point& point) { return labels_of(point, alike); })) {
    Line& line = lines.emplace_back(Line{name, lines.size(), {}});
    for (const bench::Point* point : members) {
      const bench::Result& ours = point->results.front();
      if (!ours.has_figures() || (has_peers && !ours.speedup)) continue;
      const double value = has_peers ? ours.speedup.value_or(0)
                           : timed   ? 1e3 * ours.median_seconds
                                     : gflops(point->flops, ours.median_seconds);
      line.marks.push_back({position_in(ticks, cell_named(coordinates(*point), axis).text), value,
                            0, fmt::format("{}: {:.2f}", title(*point), value)});
    }
  }
  if (has_peers) lines.push_back(level_line(ticks.size()));
  return line_chart_file(axis, ticks, has_peers ? speedup_name : rate_name(timed), lines);
}

}  // namespace tesela::cli
