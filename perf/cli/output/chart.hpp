#pragma once

// Charts as HTML with inline SVG. They take plain text, and escape it.

#include <string>
#include <vector>

namespace tesela::cli {

struct Mark {
  std::size_t position = 0;  ///< among the chart's ticks
  double value = 0;
  double spread = 0;  ///< the whisker's length, over the value
  std::string note;
};

struct Line {
  std::string name;
  std::size_t colour = 0;  ///< by number
  std::vector<Mark> marks;
  bool is_guide = false;  ///< dashed and grey
};

/// 1, 2 or 5 times a power of ten, of which at most 6 reach `highest`.
double tick_step(double highest);

/// The ticks are evenly spaced, and the values start at 0.
std::string line_chart(const std::string& x_name, const std::vector<std::string>& ticks,
                       const std::string& y_name, const std::vector<Line>& lines);
std::string legend(const std::vector<Line>& lines);
/// A line chart with its legend, as an SVG file.
std::string line_chart_file(const std::string& x_name, const std::vector<std::string>& ticks,
                            const std::string& y_name, const std::vector<Line>& lines);

struct Bar {
  std::string name;
  double ratio = 1;
  std::string note;
};

/// Bars from 1 to each ratio, on a logarithmic scale, so that a loss is as long as an equal win.
std::string ratio_chart(const std::vector<Bar>& bars);

}  // namespace tesela::cli
