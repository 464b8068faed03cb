#pragma once

#include <tesela/simulator/task_graph.hpp>

#include "perf/bench/problem.hpp"

namespace tesela::cli {

inline int ranks_of(const bench::Problem& problem) {
  return problem.grid ? problem.grid->rows * problem.grid->cols : 1;
}

void require_recordable(const bench::Problem& problem);

/// Roughly, and without recording it: how many tile products the call's graph holds.
double graph_size(const bench::Problem& problem, const Machine& machine);

/// The call's graph, for ranks that each have `machine`. It replaces Tesela's settings.
simulator::TaskGraph record_call(const bench::Problem& problem, const Machine& machine);

}  // namespace tesela::cli
