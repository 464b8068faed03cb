#include "tests/faults/scenario.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <thread>

#include <tesela/tesela.h>

#if TESELA_CUDA
#include <cuda_runtime_api.h>
#endif

extern "C" {
void dgemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc);
void dgesv_(const int* n, const int* nrhs, double* a, const int* lda, int* pivots, double* b,
            const int* ldb, int* info);
void dsgesv_(const int* n, const int* nrhs, double* a, const int* lda, int* pivots, double* b,
             const int* ldb, double* x, const int* ldx, double* work, float* single_work,
             int* iterations, int* info);
}

namespace tesela::faults {
namespace {

constexpr Index sides = 18;
constexpr Index padding = 3;

double entry_of_a(Index i, Index j) {
  return i == j ? 4 : 1.0 / static_cast<double>((i - j) * (i - j));
}
double entry_of_x(Index i, Index j) { return static_cast<double>((i + 2 * j) % 7 - 3); }

/// A column-major array with padding, and its copy in the scenario's place.
class Operand {
public:
  Operand(const Scenario& scenario, Index cols, const auto& entry)
      : rows_(scenario.order), cols_(cols), place_(scenario.place), given_(ld() * cols, -77) {
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows_; ++i) given_[i + j * ld()] = entry(i, j);
    }
    held_ = given_;
    matrix = on_host();
    if (place_ == Place::grid) {
      matrix = Matrix<double>(scenario.grid, rows_, cols);
      tesela::copy(on_host(), matrix);
    }
#if TESELA_CUDA
    if (place_ == Place::device) {
      void* data = nullptr;
      cudaMalloc(&data, held_.size() * sizeof(double));
      device_.reset(data, cudaFree);
      cudaMemcpy(data, held_.data(), held_.size() * sizeof(double), cudaMemcpyDefault);
      matrix = Matrix<double>::on_device(static_cast<double*>(data), rows_, cols, ld());
    }
#endif
  }

  /// Brings the entries to the host. Returns false if the device is lost.
  bool fetch() {
    if (place_ == Place::grid) tesela::copy(matrix, on_host());
#if TESELA_CUDA
    if (place_ == Place::device) {
      return cudaMemcpy(held_.data(), device_.get(), held_.size() * sizeof(double),
                        cudaMemcpyDefault) == cudaSuccess;
    }
#endif
    return true;
  }

  [[nodiscard]] bool is_unchanged() const { return held_ == given_; }
  /// Whether each entry passes `test(i, j, entry)`, and the padding is as it was.
  [[nodiscard]] bool holds(const auto& test) const {
    for (Index k = 0; k < std::ssize(held_); ++k) {
      if (k % ld() < rows_ ? !test(k % ld(), k / ld(), held_[k]) : held_[k] != given_[k])
        return false;
    }
    return true;
  }

  [[nodiscard]] Index ld() const { return rows_ + padding; }
  double* data() { return held_.data(); }
  tesela_matrix in_c() { return tesela_on_host(TESELA_DOUBLE, data(), rows_, cols_, ld()); }

  Matrix<double> matrix;

private:
  Matrix<double> on_host() { return Matrix<double>::on_host(data(), rows_, cols_, ld()); }

  Index rows_;
  Index cols_;
  Place place_;
  std::vector<double> given_;
  std::vector<double> held_;
  std::shared_ptr<void> device_;
};

/// This rank's rows of A, in full, and of the first columns of B and X.
struct SparseRows {
  SparseRows(const Scenario& scenario, const double* b) {
    const Index n = scenario.order;
    const Index ranks = scenario.grid.size();
    first = n * scenario.grid.rank() / ranks;
    for (Index i = first; i < n * (scenario.grid.rank() + 1) / ranks; ++i) {
      for (Index j = 0; j < n; ++j) {
        columns.push_back(j);
        values.push_back(entry_of_a(i, j));
      }
      starts.push_back(std::ssize(values));
      right.push_back(b[i]);
    }
    x.resize(right.size());
  }

  Index first = 0;
  std::vector<Index> starts{0};
  std::vector<Index> columns;
  std::vector<double> values;
  std::vector<double> right;
  std::vector<double> x;
};

/// All that a routine needs, made before the fault is armed.
struct System {
  explicit System(const Scenario& given)
      : scenario(given),
        a(given, given.order, entry_of_a),
        b(given, sides,
          [&](Index i, Index j) {
            double sum = 0;
            for (Index k = 0; k < given.order; ++k) sum += entry_of_a(i, k) * entry_of_x(k, j);
            return sum;
          }),
        known(given, sides, entry_of_x),
        spare(given, sides, [](Index /*i*/, Index /*j*/) { return 0.0; }),
        pivots(static_cast<std::size_t>(given.order)),
        narrow_pivots(pivots.size()),
        sparse(given, b.data()) {}

  Matrix<Index> pivot_column() {
    return Matrix<Index>::on_host(pivots.data(), scenario.order, 1, scenario.order);
  }
  tesela_matrix pivots_in_c() {
    return tesela_on_host(TESELA_INT64, pivots.data(), scenario.order, 1, scenario.order);
  }

  const Scenario& scenario;
  Operand a;
  Operand b;
  Operand known;  ///< X, for the routines that only multiply
  Operand spare;
  std::vector<Index> pivots;
  std::vector<int> narrow_pivots;
  SparseRows sparse;
};

// These need no memory, of which there may be none.
struct Reported {
  const char* reason;
  bool claims_no_change = false;
};
struct WrongClaim {};

void require(bool holds) {
  if (!holds) throw WrongClaim();
}

void in_c(const auto& call) {
  const tesela_status status = [&]() noexcept { return call(); }();
  require(status != TESELA_SINGULAR);
  if (status != TESELA_SUCCESS) throw Reported{tesela_last_error(), status == TESELA_REJECTED};
}

/// `call(n, nrhs, ld)` returns info.
void in_fortran(System& s, const auto& call) {
  const auto n = static_cast<int>(s.scenario.order);
  const int nrhs = sides;
  const auto ld = static_cast<int>(s.a.ld());
  const int info = [&]() noexcept { return call(&n, &nrhs, &ld); }();
  require(info == 0 || info == -1010);
  if (info != 0) throw Reported{"info is -1010"};
}

enum class Leaves : char { x_in_b, x_in_spare, b_in_spare, x_in_rows };

struct Routine {
  Leaves leaves;
  bool keeps_a;
  void (*run)(System&);
};

const std::map<std::string_view, Routine> routines{
    {"gemm",
     {Leaves::b_in_spare, true,
      [](System& s) { gemm(1, s.a.matrix, s.known.matrix, 0, s.spare.matrix); }}},
    // The second call finds the tiles that the first has fetched, and must judge them for itself.
    {"gemm beside gemm",
     {Leaves::b_in_spare, true,
      [](System& s) {
        const Future unheeded = async::gemm(1, s.a.matrix, s.known.matrix, 0, s.b.matrix);
        // The first may then have failed before the second begins.
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
        gemm(1, s.a.matrix, s.known.matrix, 0, s.spare.matrix);
      }}},
    {"posv",
     {Leaves::x_in_b, false,
      [](System& s) { require(posv(Uplo::lower, s.a.matrix, s.b.matrix) == 0); }}},
    {"potrf, inverse and norms",
     {Leaves::x_in_spare, false,
      [](System& s) {
        const double norm = lanhe(Norm::one, Uplo::upper, s.a.matrix);
        require(norm > 7 && norm < 7.3 && potrf(Uplo::upper, s.a.matrix) == 0);
        const double reciprocal = pocon(Uplo::upper, s.a.matrix, norm);
        require(reciprocal > 0.2 && reciprocal < 0.6);
        require(log_determinant(Uplo::upper, s.a.matrix) > static_cast<double>(s.scenario.order));
        require(potri(Uplo::upper, s.a.matrix) == 0);
        hemm(Side::left, Uplo::upper, 1, s.a.matrix, s.b.matrix, 0, s.spare.matrix);
      }}},
    {"gesv",
     {Leaves::x_in_b, false,
      [](System& s) { require(gesv(s.a.matrix, s.pivot_column(), s.b.matrix) == 0); }}},
    {"getrs behind getrf",
     {Leaves::x_in_b, false,
      [](System& s) {
        Future factored = async::getrf(s.a.matrix, s.pivot_column());
        getrs(Op::none, s.a.matrix, s.pivot_column(), s.b.matrix);
        require(factored.wait() == 0);
      }}},
    {"gels",
     {Leaves::x_in_b, false, [](System& s) { require(gels(s.a.matrix, s.b.matrix) == 0); }}},
    {"solve",
     {Leaves::x_in_spare, true,
      [](System& s) { tesela::copy(solve(s.a.matrix, s.b.matrix).x, s.spare.matrix); }}},
    {"refined_gesv",
     {Leaves::x_in_spare, false,
      [](System& s) {
        require(
            refined_gesv<double>(s.a.matrix, s.pivot_column(), s.b.matrix, s.spare.matrix).info ==
            0);
      }}},
    {"cg",
     {Leaves::x_in_rows, true,
      [](System& s) {
        SparseRows& rows = s.sparse;
        const int blocks = s.scenario.settings.gpus == 1 ? 1 : 2;
        const SparseMatrix<double> a{std::ssize(rows.x), rows.starts.data(), rows.columns.data(),
                                     rows.values.data(), s.scenario.grid};
        require(cg(a, rows.right, rows.x, {.tolerance = 1e-10},
                   {Preconditioner::jacobi, s.scenario.cg_devices, blocks})
                    .converged());
      }}},
    {"tesela_gesv",
     {Leaves::x_in_b, false,
      [](System& s) {
        in_c([&] { return tesela_gesv(s.a.in_c(), s.pivots_in_c(), s.b.in_c(), nullptr); });
      }}},
    {"tesela_solve",
     {Leaves::x_in_spare, true,
      [](System& s) {
        in_c([&] { return tesela_solve(s.a.in_c(), s.b.in_c(), s.spare.in_c(), nullptr); });
      }}},
    {"dgemm_",
     {Leaves::b_in_spare, true,
      [](System& s) {
        in_fortran(s, [&](const int* n, const int* nrhs, const int* ld) {
          const std::array scalars{1.0, 0.0};
          dgemm_("N", "N", n, nrhs, n, scalars.data(), s.a.data(), ld, s.known.data(), ld,
                 &scalars[1], s.spare.data(), ld);
          return s.spare.holds([](Index, Index, double x) { return std::isnan(x); }) ? -1010 : 0;
        });
      }}},
    {"dgesv_",
     {Leaves::x_in_b, false,
      [](System& s) {
        in_fortran(s, [&](const int* n, const int* nrhs, const int* ld) {
          int info = 0;
          dgesv_(n, nrhs, s.a.data(), ld, s.narrow_pivots.data(), s.b.data(), ld, &info);
          return info;
        });
      }}},
    {"dsgesv_",
     {Leaves::x_in_spare, false,
      [](System& s) {
        std::vector<double> work(static_cast<std::size_t>(s.scenario.order * sides));
        std::vector<float> single_work(
            static_cast<std::size_t>(s.scenario.order * (s.scenario.order + sides)));
        in_fortran(s, [&](const int* n, const int* nrhs, const int* ld) {
          int info = 0;
          int iterations = 0;
          dsgesv_(n, nrhs, s.a.data(), ld, s.narrow_pivots.data(), s.b.data(), ld, s.spare.data(),
                  ld, work.data(), single_work.data(), &iterations, &info);
          return info;
        });
      }}},
};

bool is_near(double x, double y) { return std::abs(x - y) < 1e-7; }

bool is_right(System& s, Leaves leaves) {
  const auto is_x = [](Index i, Index j, double x) { return is_near(x, entry_of_x(i, j)); };
  if (leaves == Leaves::x_in_rows) {
    const SparseRows& rows = s.sparse;
    Index i = rows.first;
    return std::ranges::all_of(rows.x, [&](double x) { return is_x(i++, 0, x); });
  }
  if (leaves != Leaves::b_in_spare) return (leaves == Leaves::x_in_b ? s.b : s.spare).holds(is_x);
  return s.spare.holds([&](Index i, Index j, double entry) {
    for (Index k = 0; k < s.scenario.order; ++k) entry -= entry_of_a(i, k) * entry_of_x(k, j);
    return is_near(entry, 0);
  });
}

std::string judge(System& s, const Routine& routine, bool failed, bool claims_no_change) {
  const std::array operands{&s.a, &s.b, &s.known, &s.spare};
  if (!std::ranges::all_of(operands, &Operand::fetch)) return {};
  const auto is_padded = [](const Operand* operand) {
    return operand->holds([](Index, Index, double) { return true; });
  };
  if (!std::ranges::all_of(operands, is_padded)) return "padding has changed";
  if (!s.known.is_unchanged() || (routine.keeps_a && !s.a.is_unchanged()))
    return "an input has changed";
  if (claims_no_change && !std::ranges::all_of(operands, &Operand::is_unchanged))
    return "a rejected call has changed a matrix";
  return failed || is_right(s, routine.leaves) ? "" : "the answer is wrong";
}

}  // namespace

std::vector<std::string_view> dense_routines() {
  return {"gemm",        "gemm beside gemm",   "posv", "potrf, inverse and norms",
          "gesv",        "getrs behind getrf", "gels", "solve",
          "refined_gesv"};
}

std::vector<std::string_view> foreign_routines() {
  return {"tesela_gesv", "tesela_solve", "dgemm_", "dgesv_", "dsgesv_"};
}

Result attempt(const Scenario& scenario, const Fault& fault) {
  const Routine& routine = routines.at(scenario.routine);
  configure(scenario.settings);
  System system(scenario);
  std::exception_ptr thrown;
  arm(fault);
  try {
    routine.run(system);
    if (scenario.ends_with_stop) stop();
  } catch (...) {
    thrown = std::current_exception();
  }
  Result result{lift(), {}, {}};
  bool claims_no_change = false;
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Reported& reported) {
    result.error = reported.reason;
    claims_no_change = reported.claims_no_change;
  } catch (const SingularMatrix& error) {
    result.problem = std::string("the matrix is blamed: ") + error.what();
  } catch (const Error& error) {
    result.error = error.what();
  } catch (const std::bad_alloc& error) {
    result.error = error.what();
  } catch (const std::exception& error) {
    result.problem = std::string("an exception of another type: ") + error.what();
  } catch (const WrongClaim&) {
    result.problem = "info, a status or a measure is wrong";
  }
  const std::string damage = judge(system, routine, thrown != nullptr, claims_no_change);
  if (result.problem.empty()) result.problem = damage;
  return result;
}

}  // namespace tesela::faults
