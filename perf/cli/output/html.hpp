#pragma once

// Pages that need no other file, no network and no script.

#include <string>

namespace tesela::cli {

/// Plain text, made safe between tags and in a quoted attribute.
std::string escape_html(const std::string& text);
/// Plain text as a paragraph of a class: "note", or "alarm".
std::string paragraph(const char* kind, const std::string& text);
/// A whole page under a heading. `body` is HTML, and `style` adds to the rules for text, tables
/// and the charts of chart.hpp.
std::string html_page(const std::string& title, const std::string& body,
                      const std::string& style = "");
/// A drawing as a file of its own, in the style of the pages.
std::string svg_file(double width, double height, const std::string& body);

}  // namespace tesela::cli
