// Conjugate gradients, on the devices that TEST_DEVICES names and on all of the test's ranks.

#include <tesela/sparse.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <map>
#include <numeric>
#include <random>

#include "tests/support/placed.hpp"

namespace tesela::test {
namespace {

constexpr std::array preconditioners{Preconditioner::none, Preconditioner::jacobi,
                                     Preconditioner::fsai};
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

Grid all_ranks() { return places().front().grid; }

Devices devices() {
  const char* const name = std::getenv("TEST_DEVICES");
  if (name == nullptr) return Devices::cpu;
  return std::string(name) == "cuda" ? Devices::cuda : Devices::opencl;
}

/// How many the tests should find and use, or 0 if that is not known.
int device_count() {
  const char* const count = std::getenv("TEST_DEVICE_COUNT");
  return count == nullptr ? 0 : std::stoi(count);
}

/// A whole system, on every rank.
struct System {
  explicit System(Index n) : rows(n), b(n, 1), x(n, nan) {}

  void bind(Index i, Index j, double weight) {
    rows[i][i] += weight;
    rows[j][j] += weight;
    rows[i][j] -= weight;
    rows[j][i] -= weight;
  }

  [[nodiscard]] Index order() const { return std::ssize(rows); }

  [[nodiscard]] double residual() const {
    long double rest = 0;
    long double whole = 0;
    for (Index i = 0; i < order(); ++i) {
      long double entry = b[i];
      whole += entry * entry;
      for (const auto& [j, value] : rows[i]) entry -= static_cast<long double>(value) * x[j];
      rest += entry * entry;
    }
    return static_cast<double>(std::sqrt(rest / whole));
  }

  /// Later ranks get more rows, and the first of several gets few or none.
  template <class T = double>
  CgReport solve(const CgOptions& options = {},
                 Preconditioner preconditioner = Preconditioner::jacobi,
                 int blocks = device_count()) {
    const Grid grid = all_ranks();
    const auto first_of = [&](Index rank) {
      return order() * rank * rank / grid.size() / grid.size();
    };
    const Index first = first_of(grid.rank());
    const Index count = first_of(grid.rank() + 1) - first;
    std::vector<int> starts{0};
    std::vector<Index> columns;
    std::vector<T> values;
    for (Index i = first; i < first + count; ++i) {
      for (const auto& [j, value] : rows[i]) {
        columns.push_back(j);
        values.push_back(static_cast<T>(value));
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
    const std::vector<T> own_b(b.begin() + first, b.begin() + first + count);
    std::vector<T> own_x(x.begin() + first, x.begin() + first + count);
    const CgReport report = cg<T>({count, starts.data(), columns.data(), values.data(), grid},
                                  own_b, own_x, options, {preconditioner, kind, blocks});
    std::ranges::fill(x, 0);
    std::ranges::copy(own_x, x.begin() + first);
    if (grid.size() > 1) {
      std::vector<std::byte> bytes(x.size() * sizeof(double));
      std::ranges::copy(std::as_bytes(std::span(x)), bytes.begin());
      merge_shares(bytes);
      std::ranges::copy(bytes, std::as_writable_bytes(std::span(x)).begin());
    }
    return report;
  }

  std::vector<std::map<Index, double>> rows;
  std::vector<double> b;
  std::vector<double> x;
  Devices kind = devices();
};

/// A strip of cells, numbered across it first. Its entries are exact in single precision.
System strip(Index width, Index length, double leak = 0.5) {
  System system(width * length);
  for (Index i = 0; i < system.order(); ++i) {
    system.rows[i][i] += leak;
    system.b[i] = static_cast<double>(i % 7) - 2;
    if (i % width > 0) system.bind(i, i - 1, static_cast<double>(1 + i % 3));
    if (i >= width) system.bind(i, i - width, static_cast<double>(1 + i % 5) / 2);
  }
  return system;
}

/// Random links, and one row that is full.
System tangle(Index n, unsigned seed) {
  std::mt19937 random(seed);
  System system = strip(1, n, 8);
  for (Index i = 1; i < n; ++i) {
    system.bind(i, static_cast<Index>(random() % i), static_cast<double>(1 + random() % 4));
    if (i != n / 2) system.bind(i, n / 2, 0.0625);
  }
  return system;
}

void check_solved(const System& system, const CgReport& report, double tolerance) {
  BOOST_TEST(report.converged(), report.message);
  BOOST_TEST(system.residual() <= tolerance);
  BOOST_TEST(std::abs(report.residual - system.residual()) <= 1e-3 * tolerance);
  BOOST_TEST(std::ssize(report.history) == report.iterations + 1);
}

void check_ends(const CgReport& report, CgStatus status, const std::string& words) {
  BOOST_TEST(static_cast<int>(report.status) == static_cast<int>(status), report.message);
  BOOST_TEST(report.message.find(words) != std::string::npos, report.message);
}

BOOST_AUTO_TEST_SUITE(sparse, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(each_preconditioner_is_stronger_than_the_last) {
  System system = strip(9, 41);
  for (Index i = 0; i < system.order(); i += 4) system.rows[i][i] += static_cast<double>(i % 64);
  Index earlier = 1000;
  for (const Preconditioner preconditioner : preconditioners) {
    const CgReport report = system.solve({}, preconditioner);
    check_solved(system, report, 1e-8);
    BOOST_TEST(report.history.front() == 1, boost::test_tools::tolerance(1e-12));
    BOOST_TEST(report.iterations < std::exchange(earlier, report.iterations));
    check_solved(system, system.solve<float>({}, preconditioner), 1e-5);
  }
}

BOOST_AUTO_TEST_CASE(the_default_is_fsai_where_links_are_strong) {
  const auto chosen = [](System system) {
    return system.solve({.iteration_limit = 0}, Preconditioner::automatic).layout.preconditioner;
  };
  BOOST_TEST((chosen(strip(1, 60, 1e-3)) == Preconditioner::fsai));
  BOOST_TEST((chosen(strip(8, 8, 2)) == Preconditioner::jacobi));
}

BOOST_AUTO_TEST_CASE(any_size_in_any_number_of_blocks) {
  for (unsigned seed = 0; const Index n : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 33, 150}) {
    if (all_ranks().size() > 1 && n > 3 && n < 13) continue;
    for (const int blocks : {1, 4}) {
      BOOST_TEST_INFO_SCOPE(n << " rows in " << blocks << " blocks");
      System system = tangle(n, ++seed);
      check_solved(system, system.solve({}, preconditioners[seed % 3], blocks), 1e-8);
    }
  }
  BOOST_TEST(System(0).solve().converged());
}

BOOST_AUTO_TEST_CASE(a_device_that_is_too_small_is_named_or_passed_over) {
  const Settings before = settings();
  Settings scarce = before;
  scarce.gpu_memory = 1000;
  configure(scarce);
  System system = strip(4, 10);
  if (system.kind != Devices::cpu) BOOST_CHECK_THROW(std::ignore = system.solve(), Error);
  system.kind = Devices::automatic;
  const CgReport report = system.solve();
  check_solved(system, report, 1e-8);
  BOOST_TEST((report.layout.kind == Devices::cpu));
  configure(before);
}

// On a device, the sums of this many rows take two folds.
BOOST_AUTO_TEST_CASE(as_many_iterations_as_distinct_eigenvalues) {
  System system(5000);
  for (Index i = 0; i < system.order(); ++i) system.rows[i][i] = static_cast<double>(1 + i % 5);
  BOOST_TEST(system.solve({}, Preconditioner::none, 1).iterations == 5);
  BOOST_TEST(system.x[4999] == 0.2, boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(the_bytes_that_move_follow_the_halo) {
  const auto bytes_for_eight_iterations = [](Index width, Index length) {
    System system = strip(width, length, 1e-3);
    const auto moved = [&](Index iterations) {
      const auto total = [] {
        const Statistics now = statistics();
        return now.bytes_sent + now.bytes_to_gpus + now.bytes_from_gpus;
      };
      const Index before = total();
      const CgReport report =
          system.solve({.iteration_limit = iterations}, Preconditioner::jacobi, 2);
      BOOST_TEST(report.iterations == iterations);
      BOOST_TEST(report.layout.halo_entries <= 4 * width);
      return total() - before;
    };
    return moved(16) - moved(8);
  };
  const Index narrow = bytes_for_eight_iterations(16, 256);
  // Eight times the rows have some more sums on a device, up to a fixed number.
  BOOST_TEST(bytes_for_eight_iterations(16, 2048) <= narrow + Index{8} * 8192);
  // The counts leave out copies between CUDA devices.
  if (all_ranks().size() == 1 && (devices() != Devices::opencl || device_count() < 2)) return;
  const Index wide = bytes_for_eight_iterations(64, 64);
  BOOST_TEST(wide - narrow >= 8 * (64 - 16) * 8);
}

BOOST_AUTO_TEST_CASE(a_zero_right_hand_side_and_a_starting_guess) {
  System system = strip(5, 12);
  const Index from_zero = system.solve().iterations;
  const std::vector<double> solution = system.x;
  const CgReport at_once = system.solve({.start_from_x = true});
  BOOST_TEST((at_once.converged() && at_once.iterations == 0));
  BOOST_TEST(system.x == solution);
  system.x[7] += 1e-5;
  const CgReport nearly = system.solve({.start_from_x = true});
  check_solved(system, nearly, 1e-8);
  BOOST_TEST((nearly.iterations > 0 && nearly.iterations < from_zero));

  std::ranges::fill(system.b, 0);
  const CgReport zero = system.solve({.start_from_x = true});
  BOOST_TEST((zero.converged() && zero.residual == 0));
  BOOST_TEST(std::ranges::count(system.x, 0) == system.order());
}

// The recurrence goes below the tolerance while the guess's rounding keeps the true residual up.
BOOST_AUTO_TEST_CASE(success_is_judged_by_the_true_residual) {
  System system = tangle(40, 1);
  std::iota(system.x.begin(), system.x.end(), 1e11);
  check_solved(system, system.solve({.start_from_x = true}), 1e-8);

  const CgReport stalled = system.solve<float>({.tolerance = 1e-12});
  check_ends(stalled, CgStatus::stagnated, "above the tolerance of 1e-12");
  BOOST_TEST(stalled.residual == system.residual(), boost::test_tools::tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(entries_near_the_ends_of_the_range) {
  for (const double scale : {1e-200, 1e200}) {
    System system = tangle(20, 2);
    for (auto& row : system.rows) {
      for (auto& [j, value] : row) value *= scale;
    }
    check_solved(system, system.solve({}, Preconditioner::none), 1e-8);
    for (double& entry : system.b) entry /= scale;
    check_ends(system.solve(), CgStatus::not_finite, "too large or too small");
  }
}

BOOST_AUTO_TEST_CASE(each_failure_has_its_own_status) {
  const auto spoiled = [](const auto& spoil,
                          Preconditioner preconditioner = Preconditioner::jacobi) {
    System system = strip(4, 10);
    std::ranges::fill(system.x, 0);
    spoil(system);
    return system.solve({.start_from_x = true}, preconditioner);
  };
  check_ends(spoiled([](System& s) { s.rows[2][38] = 3; }), CgStatus::unsymmetric,
             "entry (3, 39) is 3 and entry (39, 3) is 0");
  check_ends(spoiled([](System& s) { s.rows[38][37] *= 1 + 1e-9; }), CgStatus::unsymmetric,
             "(39, 38)");
  BOOST_TEST(spoiled([](System& s) { s.rows[38][37] *= 1 + 1e-15; }).converged());
  check_ends(spoiled([](System& s) { s.rows[30].erase(30); }), CgStatus::indefinite,
             "entry (31, 31) is 0");
  const auto saddle = [](System& s) { s.rows[38][39] = s.rows[39][38] = -40; };
  check_ends(spoiled(saddle), CgStatus::indefinite, "p . A p is not positive");
  check_ends(spoiled(saddle, Preconditioner::fsai), CgStatus::indefinite, "not positive definite");
  check_ends(spoiled([](System& s) { s.rows[20][21] = nan; }), CgStatus::not_finite,
             "(21, 22) is nan");
  check_ends(spoiled([](System& s) { s.b[39] = nan; }), CgStatus::not_finite, "right-hand side");
  check_ends(spoiled([](System& s) { s.x[0] = nan; }), CgStatus::not_finite, "guess");
  check_ends(spoiled([](System& s) { s.x[0] = 1e300; }), CgStatus::not_finite, "overflowed");

  System system = strip(4, 10);
  const CgReport cut = system.solve({.iteration_limit = 11});
  check_ends(cut, CgStatus::iteration_limit, "after 11 iterations");
  BOOST_TEST(cut.residual == system.residual(), boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_fault_on_one_rank_throws_on_all) {
  System system = strip(4, 40, 1e-3);
  const bool last = all_ranks().rank() == all_ranks().size() - 1;
  const auto give_up = [&](Index iterations, double /*residual*/) {
    if (last && iterations > 0) throw Error("enough");
  };
  BOOST_CHECK_THROW(std::ignore = system.solve({.progress = give_up}), Error);
  BOOST_CHECK_THROW(std::ignore = system.solve({.tolerance = last ? -1 : 1e-8}), Error);
  BOOST_TEST(system.solve({.tolerance = 0.5}).converged());
  system.rows.back()[system.order()] = 1;
  BOOST_CHECK_THROW(std::ignore = system.solve(), Error);
}

BOOST_AUTO_TEST_CASE(entries_may_be_repeated_and_in_any_order) {
  // These are in read-only memory.
  static constexpr std::array<Index, 3> starts{1, 4, 6};
  static constexpr std::array columns{-7, 1, 0, 0, 1, 0};
  static constexpr std::array<double, 6> values{nan, 1, 1.5, 0.5, 3, 1};
  const ConjugateGradients<double> solver({2, starts.data(), columns.data(), values.data()},
                                          {.devices = devices()});
  for (const double first : {1, -4}) {
    std::vector<double> x{2 * first + 2, first + 6};
    BOOST_TEST(solver.solve(x, x).converged());
    BOOST_TEST(std::hypot(x[0] - first, x[1] - 2) < 1e-12);
    stop();  // the prepared matrix outlives the workers
  }
}

BOOST_AUTO_TEST_CASE(every_device_has_a_block_and_dense_calls_go_on) {
  const auto dense_call = [] {
    const Matrix<double> a(500, 500);
    laset(0, 4, a);
    BOOST_TEST((potrf(Uplo::lower, a) == 0 && a(499, 499) == 2));
  };
  stop();
  dense_call();
  System system = tangle(200, 3);
  const CgReport report = system.solve({}, Preconditioner::fsai, 6);
  check_solved(system, report, 1e-8);
  BOOST_TEST(report.layout.blocks == 6);
  if (device_count() > 0) BOOST_TEST(std::ssize(report.layout.devices) == device_count());
  const std::vector<double> first = system.x;
  dense_call();
  BOOST_TEST(system.solve({}, Preconditioner::fsai, 6).iterations == report.iterations);
  BOOST_TEST(system.x == first);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
