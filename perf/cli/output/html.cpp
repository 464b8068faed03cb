#include "perf/cli/output/html.hpp"

#include <fmt/core.h>

#include <string_view>

namespace tesela::cli {
namespace {

constexpr const char* common_style = R"(
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 1200px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.6em 0 .3em } h3 { margin: 1.2em 0 0 } p { margin: .4em 0 }
.note { color: #555 } .alarm, .loss .ratio { color: #b3261e }
.alarm { font-weight: bold }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 7px; text-align: left; white-space: nowrap }
.figure { text-align: right }
tbody + tbody, thead + tbody { border-top: 1px solid #ddd }
.ratio { font-weight: bold; text-align: right }
.track { position: relative; width: 400px; min-width: 120px; padding: 0 }
.track b { position: absolute; top: 0; bottom: 0; border-left: 1px solid #555 }
.track i { display: block; height: 12px; background: #0072b2 } .loss i { background: #b3261e }
.legend span { display: inline-block; margin-right: 1.2em; font-size: 13px }
.chart { width: 540px; max-width: 100%; margin-right: 20px }
)";

constexpr const char* drawing_style = R"(.chart { font-size: 12px; fill: #444 }
.rule { stroke: #e2e2e2 } circle { fill: currentColor }
.line { fill: none; stroke: currentColor; stroke-width: 2 }
.whisker { stroke: currentColor; stroke-dasharray: none }
)";

}  // namespace

std::string escape_html(const std::string& text) {
  std::string safe;
  for (const char letter : text) {
    safe += std::string_view("&<>\"'").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : fmt::format("&#{:d};", letter);
  }
  return safe;
}

std::string paragraph(const char* kind, const std::string& text) {
  return fmt::format("<p class=\"{}\">{}</p>\n", kind, escape_html(text));
}

std::string html_page(const std::string& title, const std::string& body, const std::string& style) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}{2}{3}</style>
<h1>{0}</h1>
{4}</html>
)",
                     escape_html(title), common_style, drawing_style, style, body);
}

std::string svg_file(double width, double height, const std::string& body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif">
<style>{2}</style>
<rect width="100%" height="100%" fill="#fff"/>
{3}</svg>
)",
      width, height, drawing_style, body);
}

}  // namespace tesela::cli
