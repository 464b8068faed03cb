// The guest in a program that links libtesela. TEST_INTERFACE names what it calls.

#include <cstdlib>

#include "tests/support/guest.hpp"
#include "tests/support/interfaces.hpp"
#include "tests/support/ones.hpp"

namespace tesela::test::guest {
namespace {

const char* const chosen = std::getenv("TEST_INTERFACE");

bool uses(std::string_view name) { return chosen != nullptr && chosen == name; }

/// A has 4 on its diagonal and -1 beside it, and x is all ones.
bool cg_is_right(Index n, bool definite) {
  std::vector<Index> starts{0};
  std::vector<Index> columns;
  std::vector<double> values;
  std::vector<double> b(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i) {
    for (Index j = std::max<Index>(i - 1, 0); j < std::min(i + 2, n); ++j) {
      columns.push_back(j);
      b[i] += values.emplace_back(i != j ? -1 : definite ? 4 : 1);
    }
    starts.push_back(std::ssize(columns));
  }
  std::vector<double> x(b.size());
  const CgReport report = cg<double>(
      {n, starts.data(), columns.data(), values.data()}, b, x, {},
      {Preconditioner::jacobi, uses("cg_opencl") ? Devices::opencl : Devices::automatic});
  if (!definite) return report.status == CgStatus::indefinite;
  return report.converged() &&
         std::ranges::all_of(x, [](double entry) { return std::abs(entry - 1) < 1e-6; });
}

}  // namespace

bool is_right(int n, bool definite) {
  if (uses("cg") || uses("cg_opencl")) return cg_is_right(n, definite);
  const Matrix<double> a = set_to_minimum(Matrix<double>(n, n));
  if (!definite) a(n - 1, n - 1) = 0;
  const Index info = (uses("c") ? c_api<double>() : blocking_cpp<double>()).potrf(Uplo::lower, a);
  return definite ? info == 0 && holds_factor(Uplo::lower, a) : info == n;
}

Index starts() { return statistics().starts; }
int cores() { return machine().cores; }
void stop() { tesela::stop(); }

}  // namespace tesela::test::guest
