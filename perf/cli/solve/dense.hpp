#pragma once

// `tesela solve` by a factorization.

#include <tesela/blas3.hpp>
#include <tesela/elementwise.hpp>

#include "interfaces/io/entries.hpp"
#include "perf/cli/solve/solve.hpp"

namespace tesela::cli {

/// The templates take double and complex double.
struct DenseSolver {
  const SolveOptions& options;
  const Ranks& ranks;
  const Grid& grid;

  /// Throws unless this rank's share of such a system fits in memory, beside a file's entries.
  void require_room(Index rows, Index cols, Index nrhs, std::size_t scalar_size,
                    double file_bytes) const;
  template <class T>
  [[nodiscard]] Matrix<T> to_dense(const io::Entries<T>& entries) const;

  /// Collective.
  template <class T>
  [[nodiscard]] SolveReport solve_and_write(const Matrix<T>& a, const Matrix<T>& b) const;
  /// The same for a generated system.
  [[nodiscard]] SolveReport solve_random() const;
};

template <class T>
Matrix<T> times_ones(const Matrix<T>& a) {
  const Matrix<T> ones = a.similar(a.cols(), 1);
  Matrix<T> b = a.similar(a.rows(), 1);
  laset(1, 1, ones);
  gemm(1, a, ones, 0, b);
  return b;
}

}  // namespace tesela::cli
