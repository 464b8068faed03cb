#pragma once

// `tesela graph`, `simulate` and `choose`.

#include <optional>
#include <string>
#include <vector>

#include <tesela/simulator.hpp>

#include "perf/bench/problem.hpp"

namespace CLI {
class App;
}

namespace tesela::cli {

struct GraphOptions {
  bench::Problem problem;
  std::string machine;
  std::string output;
};

struct SimulateOptions {
  std::vector<std::string> graphs;
  std::vector<double> arrivals;
  std::string machine;
  simulator::Share share;
  int workers = 0;
  std::optional<double> bandwidth;
  std::optional<double> latency;
  std::optional<double> overhead;
  std::vector<std::string> schedulers;
  std::string model;
  std::optional<int> samples;
  simulator::Conditions conditions;
  std::string schedule;
  std::string gantt;
  std::string perfetto;
};

struct ChooseOptions {
  bench::Problem problem;
  std::vector<std::string> command;  ///< a program to run, in place of the problem
  std::string base;
  std::vector<std::string> machines;
  bool by_energy = false;
};

CLI::App* add_graph(CLI::App& app, GraphOptions& options);
CLI::App* add_simulate(CLI::App& app, SimulateOptions& options);
/// `options.command` must be set first, since the other options depend on it.
CLI::App* add_choose(CLI::App& app, ChooseOptions& options);

/// The graphs as one queue of jobs, on the machine.
simulator::Problem load_problem(const SimulateOptions& options);

void run_graph(const GraphOptions& options, bool json);
void run_simulate(const SimulateOptions& given, bool json);
/// Returns what to print.
std::string run_choose(const ChooseOptions& options, bool json);

}  // namespace tesela::cli
