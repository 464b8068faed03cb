#pragma once

// The options of conjugate gradients. The other options' parser includes this, since CLI11 takes
// long to compile.

#include "perf/bench/diffusion.hpp"
#include "perf/cli/bench/cg.hpp"
#include "perf/cli/named_options.hpp"
#include "perf/cli/solve/cg.hpp"
#include "perf/cli/sparse_words.hpp"
#include "perf/cli/words.hpp"

namespace tesela::cli {

inline void add_cg_goal(CLI::App& command, CgOptions& goal) {
  add_number(command, "--tolerance", goal.tolerance, 1e-300, 1,
             "For |b - A x| / |b| (default: 1e-8)");
  add_count(command, "--iterations", goal.iteration_limit, 0,
            "The most to do (default: 20 n + 1000, up to a million)");
}

/// Returns their group.
inline CLI::App* add_cg_options(CLI::App& solve, CgSolveOptions& options) {
  CLI::App& group = *solve.add_option_group("Conjugate gradients");
  add_cg_goal(group, options.goal);
  add_name(group, "--preconditioner", options.setup.preconditioner, preconditioner_names,
           "To take fewer iterations (default: auto)");
  add_name(group, "--device", options.setup.devices, device_names,
           "Where they run (default: auto)");
  add_file(group, "--guess", options.guess, "/dev/stdin", "The X to start from (default: zero)");
  add_file(group, "--history", options.history, "/dev/stdout",
           "Write the residual of each iteration here, as CSV");
  return &group;
}

/// It has no option in common with the other benchmarks, and takes their place.
inline CLI::App* add_cg_bench(CLI::App& app, CgBenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench")->add_subcommand(
      "cg", "Time conjugate gradients on diffusion in a cube, by the seven-point stencil");
  const auto read_sides = [](const std::string& word) {
    std::vector<Index> sides = read_counts(word, 2);
    if (std::ranges::max(sides) > bench::Diffusion::largest_side)
      throw Error("the side of the cube is at most " +
                  std::to_string(bench::Diffusion::largest_side));
    return sides;
  };
  add_list(command, "--n", options.sides, read_sides, "Cells along each side (default: 100)");
  add_number(command, "--contrast", options.contrast, 1, 1e12,
             "The largest conductivity over the least (default: 100)");
  static const Names<bench::Type> real_types{{"s", bench::Type::s}, {"d", bench::Type::d}};
  add_names(command, "--type", options.types, real_types,
            "Scalar types (default: d). With s the default tolerance is 1e-5");
  add_names(command, "--preconditioner", options.preconditioners, preconditioner_names,
            "To take fewer iterations (default: jacobi,fsai)");
  add_names(command, "--device", options.devices, device_names, "Where they run (default: auto)");
  add_cg_goal(command, options.goal);
  add_count(command, "--repeat", options.rounds, 1, "Timed rounds after the warm-up (default: 3)");
  command.add_flag("--no-nvidia", options.without_nvidia, "Leave out cuSPARSE and cuBLAS");
  return command.footer(
      "Examples:\n  tesela bench cg --n 160 --preconditioner jacobi\n"
      "  tesela bench cg --n 100,200 --device cuda,opencl\n  mpirun -n 4 tesela bench cg --n 300");
}

}  // namespace tesela::cli
