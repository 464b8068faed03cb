#pragma once

// `tesela solve` by conjugate gradients.

#include <optional>
#include <string>
#include <vector>

#include <tesela/sparse.hpp>

#include "interfaces/io/entries.hpp"
#include "perf/cli/ranks.hpp"

namespace tesela::cli {

struct CgSolveOptions {
  CgSetup setup;
  CgOptions goal;
  std::string guess;    ///< a file with the X to start from
  std::string history;  ///< a CSV file to write
};

struct CgSolveReport {
  Index entries = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  std::vector<CgReport> columns;  ///< up to the first that did not converge

  [[nodiscard]] bool converged() const { return columns.empty() || columns.back().converged(); }
};

/// The bytes that a rank needs beside the file's entries.
double memory_for_cg(const io::Header& a, Index nrhs, int ranks);

/// `x` holds the guess, if the options name one, and gets the solution: all of it, by column, on
/// every rank. Without `b`, it is A times ones. Collective.
CgSolveReport solve_by_cg(const io::Entries<double>& a, const std::optional<io::Entries<double>>& b,
                          std::vector<double>& x, const CgSolveOptions& options, const Ranks& ranks,
                          const Grid& grid);

}  // namespace tesela::cli
