#include "perf/cli/solve/dense.hpp"

#include <fmt/core.h>

#include <tesela/tesela.hpp>

#include "interfaces/io/matrix_market.hpp"
#include "interfaces/io/memory.hpp"
#include "perf/profile/timing.hpp"

namespace tesela::cli {
namespace {

std::vector<DeviceUse> devices_used(const Statistics& before, const Statistics& after) {
  const Machine found = machine();
  std::vector<DeviceUse> devices;
  if (const Index tasks = after.cpu_tasks - before.cpu_tasks; tasks > 0) {
    const int cores = std::max(found.cores, 1);
    devices.push_back({fmt::format("{} CPU core{}", cores, cores == 1 ? "" : "s"), tasks});
  }
  for (std::size_t k = 0; k < found.gpus.size(); ++k) {
    if (const Index tasks = after.gpu_tasks.at(k) - before.gpu_tasks.at(k); tasks > 0) {
      devices.push_back(
          {fmt::format("GPU {}, {}", found.gpus[k].device, found.gpus[k].name), tasks});
    }
  }
  if (devices.empty() && after.direct_calls > before.direct_calls)
    devices.push_back({"1 CPU core"});
  return devices;
}

/// The leading terms, for a factorization and `nrhs` solutions with it.
template <class T>
double flops(Method method, const Matrix<T>& a, Index nrhs) {
  const auto shorter = static_cast<double>(std::min(a.rows(), a.cols()));
  const auto longer = static_cast<double>(std::max(a.rows(), a.cols()));
  const double lu = shorter * shorter * (longer - shorter / 3);
  const double factorization = method == Method::cholesky ? lu / 2
                               : method == Method::lu     ? lu
                                                          : 2 * lu;
  const double solution = shorter * (method == Method::qr ? 4 * longer - shorter : 2 * shorter);
  return (is_complex<T> ? 4 : 1) * (factorization + solution * static_cast<double>(nrhs));
}

/// Overwrites a square A with its factors.
Timing time_factorization(Method method, const Matrix<double>& a) {
  const Matrix<Index> pivots(a.rows(), 1);
  const Matrix<double> tau(a.rows(), 1);
  const profile::Stopwatch watch;
  if (method == Method::cholesky) potrf(Uplo::lower, a);
  if (method == Method::lu) getrf(a, pivots);
  if (method == Method::qr) geqrf(a, tau);
  return {watch.seconds(), flops(method, a, 0)};
}

template <class T>
Matrix<T> allocate(const Grid& grid, Index rows, Index cols) {
  return grid.size() > 1 ? Matrix<T>(grid, rows, cols) : Matrix<T>(rows, cols);
}

Matrix<double> random_matrix(const Grid& grid, Index n, Method method) {
  constexpr double condition = 10;
  const bool general = method == Method::lu || method == Method::qr;
  Matrix<double> a = allocate<double>(grid, n, n);
  generate(general ? conditioned_entries<double>(n, n, condition)
                   : positive_definite_entries<double>(n, condition),
           a);
  return a;
}

/// Starts the threads and the GPUs' libraries, which the timing should leave out.
void warm_up(const Grid& grid, Index n, Method method) {
  const Matrix<double> a = random_matrix(grid, n, method);
  solve(a, times_ones(a), method);
}

template <class T>
void write(const std::string& path, const Matrix<T>& shared_x, const Ranks& ranks) {
  Matrix<T> x;
  ranks.together([&] { x = Matrix<T>(shared_x.rows(), shared_x.cols()); });
  copy(shared_x, x);
  ranks.together([&] {
    if (ranks.is_root()) io::write_matrix_market<T>(path, {x.data(), x.rows(), x.cols(), x.ld()});
  });
}

}  // namespace

// A rank holds the files' entries, the whole of X, and its share of: A, the factors of a copy
// of A, and B with the five like it that refinement needs.
void DenseSolver::require_room(Index rows, Index cols, Index nrhs, std::size_t scalar_size,
                               double file_bytes) const {
  const auto area = [](Index m, Index n) {
    return static_cast<double>(m) * static_cast<double>(n);
  };
  const double shared = 2 * area(rows, cols) + 6 * area(std::max(rows, cols), nrhs);
  const double entries = shared / ranks.count() + area(cols, nrhs);
  io::require_memory(entries * static_cast<double>(scalar_size) + file_bytes,
                     fmt::format("{}: a dense {} x {} system{}", options.name(), rows, cols,
                                 nrhs == 1 ? "" : fmt::format(" with {} right-hand sides", nrhs)),
                     ranks.count_on_host());
}

template <class T>
Matrix<T> DenseSolver::to_dense(const io::Entries<T>& entries) const {
  Matrix<T> dense = allocate<T>(grid, entries.header.rows, entries.header.cols);
  const auto& distribution = dense.layout().distribution;
  const Axis rows = distribution ? distribution->rows : Axis{dense.rows()};
  const Axis cols = distribution ? distribution->cols : Axis{dense.cols()};
  entries.for_each([&](Index i, Index j, T value) {
    if (rows.owner(i) != rows.position || cols.owner(j) != cols.position) return;
    dense.data()[rows.to_local(i) + cols.to_local(j) * dense.ld()] = value;
  });
  return dense;
}

template <class T>
SolveReport DenseSolver::solve_and_write(const Matrix<T>& a, const Matrix<T>& b) const {
  const Statistics before = statistics();
  const profile::Stopwatch watch;
  Solution<T> solution;
  try {
    solution = solve(a, b, options.method);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", options.name(), error.what()));
  }
  const double seconds = watch.seconds();
  SolveReport report{.solution = static_cast<const Report&>(solution),
                     .rows = a.rows(),
                     .cols = a.cols(),
                     .nrhs = b.cols(),
                     .complex = is_complex<T>,
                     .grid_rows = grid.rows(),
                     .grid_cols = grid.cols(),
                     .devices = devices_used(before, statistics()),
                     .whole = {seconds, flops(solution.method, a, b.cols())}};
  if (!options.output.empty()) write(options.output, solution.x, ranks);
  return report;
}

SolveReport DenseSolver::solve_random() const {
  const Index n = options.random;
  ranks.together([&] { require_room(n, n, 1, sizeof(double), 0); });
  warm_up(grid, n / 4, options.method);
  const Matrix<double> a = random_matrix(grid, n, options.method);
  SolveReport report = solve_and_write(a, times_ones(a));
  report.factorization = time_factorization(report.solution.method, a);
  return report;
}

using Complex = std::complex<double>;
template Matrix<double> DenseSolver::to_dense(const io::Entries<double>&) const;
template Matrix<Complex> DenseSolver::to_dense(const io::Entries<Complex>&) const;
template SolveReport DenseSolver::solve_and_write(const Matrix<double>&,
                                                  const Matrix<double>&) const;
template SolveReport DenseSolver::solve_and_write(const Matrix<Complex>&,
                                                  const Matrix<Complex>&) const;

}  // namespace tesela::cli
