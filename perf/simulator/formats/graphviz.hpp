#pragma once

#include <graphviz/cgraph.h>

#include <functional>

#include "interfaces/io/line_reader.hpp"

namespace tesela::simulator {

/// Parses the one graph of a DOT file with Graphviz, within limits that Graphviz lacks, and gives
/// it to `use`. Calls take turns, since Graphviz keeps its state in globals.
void parse_dot(io::LineReader& reader, const std::function<void(Agraph_t*)>& use);

}  // namespace tesela::simulator
