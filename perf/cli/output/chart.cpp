#include "perf/cli/output/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "perf/cli/output/html.hpp"

namespace tesela::cli {
namespace {

constexpr double width = 520;
constexpr double height = 290;
constexpr double left = 56;
constexpr double right = width - 8;
constexpr double top = 30;
constexpr double bottom = height - 42;
constexpr double letter_width = 8;

/// Hues that colour-blind readers can tell apart, and then the same in dots.
std::string stroke(const Line& line) {
  static constexpr std::array hues{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                   "#d55e00", "#56b4e9", "#222222"};
  if (line.is_guide) return R"(color="#777" stroke-dasharray="6 4")";
  return fmt::format(R"(color="{}" stroke-dasharray="{}")", hues.at(line.colour % hues.size()),
                     line.colour < hues.size() ? "none" : "2 3");
}

std::string text_at(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escape_html(text));
}

class Frame {
public:
  Frame(std::size_t ticks, double highest)
      : slot_((right - left) / static_cast<double>(ticks)),
        step_(tick_step(highest)),
        steps_(static_cast<int>(highest / step_) + 1) {}

  [[nodiscard]] double x(std::size_t position) const {
    return left + slot_ * (static_cast<double>(position) + 0.5);
  }
  [[nodiscard]] double y(double value) const {
    return bottom - (bottom - top) * value / (step_ * steps_);
  }

  [[nodiscard]] std::string axes(const std::vector<std::string>& ticks) const {
    std::string svg;
    for (int k = 0; k <= steps_; ++k) {
      svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", left, y(k * step_), right);
      svg += text_at(left - 6, y(k * step_) + 4, "end", fmt::format("{:g}", k * step_));
    }
    const auto letters =
        static_cast<double>(std::ranges::max(ticks, {}, &std::string::size).size());
    const auto stride = static_cast<std::size_t>(letter_width * (letters + 1) / slot_) + 1;
    for (std::size_t k = 0; k < ticks.size(); k += stride)
      svg += text_at(x(k), bottom + 17, "middle", ticks[k]);
    return svg;
  }

  [[nodiscard]] std::string draw(const Line& line) const {
    std::vector<Mark> marks = line.marks;
    std::ranges::stable_sort(marks, {}, &Mark::position);
    std::string path;
    std::string dots;
    for (const Mark& mark : marks) {
      const double across = x(mark.position);
      if (line.is_guide) {
        path += fmt::format("M{:.1f} {:.1f}h{:.1f}", across - slot_ / 2, y(mark.value), slot_);
        continue;
      }
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', across, y(mark.value));
      dots += fmt::format(R"(<path class="whisker" d="M{0:.1f} {1:.1f}V{2:.1f}"/>)"
                          R"(<circle cx="{0:.1f}" cy="{3:.1f}" r="4"><title>{4}</title></circle>)",
                          across, y(mark.value * std::max(1 - mark.spread / 2, 0.0)),
                          std::max(y(mark.value * (1 + mark.spread / 2)), top), y(mark.value),
                          escape_html(mark.note));
    }
    return fmt::format(R"(<g {}><path class="line" d="{}"/>{}</g>)", stroke(line), path, dots);
  }

private:
  double slot_;
  double step_;
  int steps_;
};

}  // namespace

double tick_step(double highest) {
  constexpr double least_exponent = -300;  // the step must not be 0
  const double power = std::pow(10, std::max(std::floor(std::log10(highest / 6)), least_exponent));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= highest) return factor * power;
  }
  return 10 * power;
}

std::string line_chart(const std::string& x_name, const std::vector<std::string>& ticks,
                       const std::string& y_name, const std::vector<Line>& lines) {
  double highest = 0;
  for (const Line& line : lines) {
    for (const Mark& mark : line.marks) highest = std::max(highest, mark.value);
  }
  if (!std::isnormal(highest)) return "";
  const Frame frame(ticks.size(), highest);
  std::string svg = frame.axes(ticks) + text_at(4, 14, "start", y_name) +
                    text_at((left + right) / 2, height - 6, "middle", x_name);
  // Tesela's come first, and go on top.
  std::for_each(lines.rbegin(), lines.rend(), [&](const Line& line) { svg += frame.draw(line); });
  return fmt::format(
      R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width,
      height, escape_html(y_name + " by " + x_name), svg);
}

std::string legend(const std::vector<Line>& lines) {
  std::string html;
  for (const Line& line : lines) {
    html += fmt::format(
        R"(<span><svg width="28" height="10" {}><path class="line" d="M0 5H28"/></svg> {}</span> )",
        stroke(line), escape_html(line.name));
  }
  return R"(<p class="legend">)" + html + "</p>";
}

std::string line_chart_file(const std::string& x_name, const std::vector<std::string>& ticks,
                            const std::string& y_name, const std::vector<Line>& lines) {
  std::string svg = fmt::format(R"(<svg width="{}" height="{}">{}</svg>)", width, height,
                                line_chart(x_name, ticks, y_name, lines));
  double y = top;
  std::size_t letters = 0;
  for (const Line& line : lines) {
    if (line.name.empty()) continue;
    svg += fmt::format("\n<path class=\"line\" {} d=\"M{} {}h28\"/>", stroke(line), width + 8, y) +
           text_at(width + 42, y + 4, "start", line.name);
    y += 20;
    letters = std::max(letters, line.name.size());
  }
  return svg_file(width + 50 + letter_width * static_cast<double>(letters), std::max(height, y),
                  svg);
}

std::string ratio_chart(const std::vector<Bar>& bars) {
  double wins = 0.25;
  double losses = 0.25;
  for (const Bar& bar : bars) {
    wins = std::max(wins, std::log2(bar.ratio));
    losses = std::max(losses, -std::log2(bar.ratio));
  }
  const double percent = 100 / (wins + losses);
  std::string html;
  for (const Bar& bar : bars) {
    const double length = std::log2(bar.ratio) * percent;
    html += fmt::format(
        R"(<tr class="{}"><td>{}<td class="ratio">{:.2f}<td class="track"><b style="left:{:.1f}%"></b>)"
        R"(<i style="margin-left:{:.1f}%;width:{:.1f}%"></i><td>{})"
        "\n",
        bar.ratio < 1 ? "loss" : "win", escape_html(bar.name), bar.ratio, losses * percent,
        losses * percent + std::min(length, 0.0), std::abs(length), escape_html(bar.note));
  }
  return R"(<div class="wide"><table class="bars">)" + html + "</table></div>";
}

}  // namespace tesela::cli
