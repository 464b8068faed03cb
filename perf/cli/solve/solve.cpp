#include "perf/cli/solve/solve.hpp"

#include <fmt/core.h>

#include <memory>

#include <tesela/machine.hpp>

#include "interfaces/io/matrix_market.hpp"
#include "interfaces/io/memory.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/solve/dense.hpp"
#include "perf/cli/solve/hermitian.hpp"

namespace tesela::cli {
namespace {

/// A smaller system is soon factored, which gives more digits.
constexpr Index least_order_for_cg = 20'000;

/// Reads the files, for a dense method or for conjugate gradients.
class FileSolver {
public:
  FileSolver(const SolveOptions& options, const Ranks& ranks, const Grid& grid)
      : options_(options), ranks_(ranks), grid_(grid), dense_{options, ranks, grid} {}

  [[nodiscard]] SolveReport solve() const {
    std::unique_ptr<io::MatrixMarketReader> a;
    std::unique_ptr<io::MatrixMarketReader> b;
    ranks_.together([&] {
      a = std::make_unique<io::MatrixMarketReader>(options_.matrix);
      if (!options_.right_hand_sides.empty())
        b = std::make_unique<io::MatrixMarketReader>(options_.right_hand_sides);
    });
    const auto complex = [](const auto& file) {
      return file && file->header().field == io::Field::complex;
    };
    if (complex(a) || complex(b)) {
      if (options_.by_cg)
        throw Error(options_.matrix + ": conjugate gradients take only real systems");
      return read_and_solve<std::complex<double>>(*a, b.get());
    }
    return options_.by_cg || suits_cg(*a, b.get()) ? read_and_iterate(*a, b.get())
                                                   : read_and_solve<double>(*a, b.get());
  }

private:
  void require_shapes(const io::Header& a, const io::MatrixMarketReader* b_file) const {
    if (a.rows != a.cols &&
        (options_.by_cg || options_.method == Method::cholesky || options_.method == Method::lu)) {
      throw Error(fmt::format("{}: the matrix is {} x {}, and only QR takes one that is not square",
                              options_.matrix, a.rows, a.cols));
    }
    if (b_file && b_file->header().rows != a.rows) {
      throw Error(fmt::format("{}: the right-hand side is {} x {}, but {} has {} rows",
                              b_file->path(), b_file->header().rows, b_file->header().cols,
                              options_.matrix, a.rows));
    }
  }

  template <class T>
  Matrix<T> read_dense(io::MatrixMarketReader& file, bool hermitian) const {
    io::Entries<T> entries;
    ranks_.together([&] {
      entries = file.read<T>();
      // The library would refuse it too, but cannot name the entry.
      if (hermitian) require_hermitian(entries, file.path());
    });
    return dense_.to_dense(entries);
  }

  template <class T>
  SolveReport read_and_solve(io::MatrixMarketReader& a_file, io::MatrixMarketReader* b_file) const {
    ranks_.together([&] {
      const io::Header& header = a_file.header();
      require_shapes(header, b_file);
      dense_.require_room(
          header.rows, header.cols, b_file ? b_file->header().cols : 1, sizeof(T),
          std::max(a_file.memory(sizeof(T)), b_file ? b_file->memory(sizeof(T)) : 0));
    });
    const Matrix<T> a = read_dense<T>(a_file, options_.method == Method::cholesky);
    return dense_.solve_and_write(a, b_file ? read_dense<T>(*b_file, false) : times_ones(a));
  }

  /// Why the dense methods cannot take a real system, or nothing if they can. Collective.
  [[nodiscard]] std::string lack_of_room(const io::MatrixMarketReader& a,
                                         const io::MatrixMarketReader* b) const {
    try {
      ranks_.together([&] {
        dense_.require_room(a.header().rows, a.header().cols, b ? b->header().cols : 1,
                            sizeof(double), a.memory(sizeof(double)));
      });
    } catch (const Error& error) {
      return error.what();
    }
    return {};
  }

  /// Whether the automatic choice should try conjugate gradients first.
  [[nodiscard]] bool suits_cg(const io::MatrixMarketReader& a,
                              const io::MatrixMarketReader* b) const {
    const io::Header& header = a.header();
    if (options_.method != Method::automatic || header.format != io::Format::coordinate ||
        header.rows != header.cols || header.symmetry == io::Symmetry::skew_symmetric)
      return false;
    // One factorization serves every right-hand side.
    const bool pays = header.rows >= least_order_for_cg &&
                      header.count / header.rows <= header.rows / 100 &&
                      (b == nullptr || b->header().cols <= header.rows / 100);
    return pays || !lack_of_room(a, b).empty();
  }

  [[nodiscard]] std::vector<double> read_guess(Index rows, Index cols) const {
    if (options_.cg.guess.empty()) return {};
    io::MatrixMarketReader file(options_.cg.guess);
    if (file.header().rows != rows || file.header().cols != cols) {
      throw Error(fmt::format("{}: the guess is {} x {}, but X is {} x {}", file.path(),
                              file.header().rows, file.header().cols, rows, cols));
    }
    std::vector<double> x(rows * cols);
    file.read<double>().for_each([&](Index i, Index j, double value) { x[i + j * rows] = value; });
    return x;
  }

  /// If they were not asked for and fail, a dense method takes over, provided that it fits.
  SolveReport read_and_iterate(io::MatrixMarketReader& a_file,
                               io::MatrixMarketReader* b_file) const {
    const Index n = a_file.header().rows;
    const Index nrhs = b_file ? b_file->header().cols : 1;
    io::Entries<double> a;
    std::optional<io::Entries<double>> b;
    std::vector<double> x;
    ranks_.together([&] {
      require_shapes(a_file.header(), b_file);
      io::require_memory(memory_for_cg(a_file.header(), nrhs, ranks_.count()) +
                             a_file.memory(sizeof(double)) / 2 +
                             (b_file ? b_file->memory(sizeof(double)) : 0),
                         fmt::format("{}: a sparse {} x {} system", options_.matrix, n, n),
                         ranks_.count_on_host());
      x = read_guess(n, nrhs);
      a = a_file.read<double>();
      if (b_file) b = b_file->read<double>();
    });
    CgSolveReport cg = solve_by_cg(a, b, x, options_.cg, ranks_, grid_);
    const bool stopped_as_asked =
        !cg.converged() && options_.cg.goal.iteration_limit == cg.columns.back().iterations;
    if (cg.converged()) {
      ranks_.together([&] {
        if (!ranks_.is_root() || options_.output.empty()) return;
        io::write_matrix_market<double>(options_.output,
                                        {x.data(), n, nrhs, std::max<Index>(n, 1)});
      });
    } else if (!options_.by_cg && !stopped_as_asked) {
      std::string& message = cg.columns.back().message;
      const std::string lack = lack_of_room(a_file, b_file);
      if (lack.empty()) {
        if (ranks_.is_root())
          print_text(fmt::format("{}: {}. Turning to a dense method.\n", options_.matrix, message),
                     stderr);
        const Matrix<double> dense = dense_.to_dense(std::exchange(a, {}));
        return dense_.solve_and_write(dense, b ? dense_.to_dense(*b) : times_ones(dense));
      }
      message += ". Nor can it be factored: " + lack;
    }
    return {.solution = {},
            .rows = n,
            .cols = n,
            .nrhs = nrhs,
            .grid_rows = grid_.rows(),
            .grid_cols = grid_.cols(),
            .devices = {},
            .whole = {},
            .cg = std::move(cg)};
  }

  const SolveOptions& options_;
  const Ranks& ranks_;
  const Grid& grid_;
  DenseSolver dense_;
};

std::string describe(const SolveReport& report, bool json) {
  if (report.cg) return json ? cg_json(report, *report.cg) : cg_text(report, *report.cg);
  return json ? dense_json(report) : dense_text(report);
}

}  // namespace

void run_solve(const SolveOptions& options, const Ranks& ranks, bool json) {
  std::FILE* stream = stdout;
  ranks.together([&] {
    settings();  // a bad one on any rank stops all
    // X may replace B or the guess.
    if (ranks.is_root()) stream = check_outputs({}, {options.output, options.cg.history}, json);
  });
  const Grid grid = ranks.grid();
  const SolveReport report = options.random > 0 ? DenseSolver{options, ranks, grid}.solve_random()
                                                : FileSolver(options, ranks, grid).solve();
  const bool failed = report.cg && !report.cg->converged();
  if (ranks.is_root() && (json || !failed)) print_text(describe(report, json), stream);
  if (failed) throw Error(options.matrix + ": " + report.cg->columns.back().message);
}

}  // namespace tesela::cli
