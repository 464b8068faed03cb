#pragma once

// `tesela solve`

#include <optional>
#include <string>
#include <vector>

#include <tesela/solve.hpp>

#include "perf/cli/ranks.hpp"
#include "perf/cli/solve/cg.hpp"

namespace tesela::cli {

struct SolveOptions {
  std::string matrix;
  std::string right_hand_sides;  ///< if empty, b = A times ones
  std::string output;
  Method method = Method::automatic;
  bool by_cg = false;  ///< in place of `method`
  CgSolveOptions cg;
  Index random = 0;  ///< the order of a generated matrix, in place of `matrix`

  /// For messages.
  [[nodiscard]] std::string name() const { return matrix.empty() ? "--random" : matrix; }
};

struct DeviceUse {
  std::string name;
  Index tasks = 0;
};

struct Timing {
  double seconds = 0;
  double flops = 0;
};

struct SolveReport {
  Report solution;
  Index rows = 0;
  Index cols = 0;
  Index nrhs = 0;
  bool complex = false;
  int grid_rows = 1;
  int grid_cols = 1;
  std::vector<DeviceUse> devices;  ///< of this rank
  Timing whole;  ///< all of the library's solve, with the flops of one factorization and solution
  std::optional<Timing> factorization = std::nullopt;  ///< of a generated matrix, in a second run
  std::optional<CgSolveReport> cg = std::nullopt;      ///< then only the sizes above are set
};

std::string dense_text(const SolveReport& report);
std::string dense_json(const SolveReport& report);
std::string cg_text(const SolveReport& report, const CgSolveReport& cg);
std::string cg_json(const SolveReport& report, const CgSolveReport& cg);

/// Solves the system, writes the solution and prints the report. Collective.
void run_solve(const SolveOptions& options, const Ranks& ranks, bool json);

}  // namespace tesela::cli
