// With ScaLAPACK linked, bad arguments reach it. So these codes hold for it and Tesela alike.

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/scalapack/program.hpp"

namespace tesela::test {
namespace {

constexpr int n = 12;

struct System {
  const Blacs grid{2, {0, 1, 2, 3}};
  Distributed a = Distributed::of<double>(grid, minimum_matrix(n), {4}, {4});
  Distributed b = Distributed::of<double>(grid, filled(n, 2, 1), {4}, {4});
  std::vector<int> ipiv = std::vector<int>(100);
  std::vector<double> tau = std::vector<double>(100);
  std::vector<double> work = std::vector<double>(1000);

  void refused(const char* routine, int position, int info) const {
    BOOST_TEST(info == -position);
    const Complaint complaint = take_complaint();
    BOOST_TEST(complaint.routine == routine);
    BOOST_TEST(complaint.position == position);
    BOOST_TEST((a.read() == minimum_matrix(n)));
  }
};

/// With one entry of the descriptor, counted from 1, replaced.
Distributed with(Distributed array, int entry, int value) {
  array.descriptor[entry - 1] = value;
  return array;
}

Distributed from(Distributed array, int row, int col) {
  array.first_row = row;
  array.first_col = col;
  return array;
}

void check_cholesky(const Blacs& grid, int order) {
  Distributed a = Distributed::of<double>(grid, minimum_matrix(order), {3}, {3});
  BOOST_TEST(ppotrf.info<double>('L', order, a) == 0);
  BOOST_TEST((a.read().triangle(Uplo::lower) == filled(order, order, 1).triangle(Uplo::lower)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(contract)

BOOST_FIXTURE_TEST_CASE(bad_arguments_are_named, System) {
  refused("PDPOTRF", 1, ppotrf.info<double>('X', n, a));
  refused("PDPOTRF", 2, ppotrf.info<double>('L', -1, a));
  refused("PDPOTRF", 2, ppotrf.info<double>('L', 100, a));
  refused("PDPOTRF", 4, ppotrf.info<double>('L', n, from(a, 0, 1)));
  refused("PDPOTRF", 4, ppotrf.info<double>('L', n, from(a, 2, 1)));
  refused("PDGETRF", 5, pgetrf.info<double>(n, n, from(a, 1, 2), ipiv));
  refused("PDGETRF", 5, pgetrf.info<double>(1, 1, from(a, 1, 101), ipiv));
  for (const auto& [entry, value] : {std::pair(1, 2),
                                     {2, -1},
                                     {4, 0},
                                     {5, 0},
                                     {6, -3},
                                     {6, 5},
                                     {7, 2},
                                     {8, -1},
                                     {9, 0},
                                     {9, 3}}) {
    refused("PDGETRF", 600 + entry, pgetrf.info<double>(n, n, with(a, entry, value), ipiv));
  }
  refused("PDPOTRS", 3, ppotrs.info<double>('L', n, -1, a, b));
  refused("PDPOTRS", 1106, ppotrs.info<double>('L', n, 2, a, with(b, 5, 8)));
  refused("PDPOSV", 9, pposv.info<double>('L', n, 2, a, from(b, 2, 1)));
  refused("PDGETRS", 1, pgetrs.info<double>('X', n, 2, a, ipiv, b));
  refused("PDGETRS", 10, pgetrs.info<double>('N', n, 2, a, ipiv, with(b, 7, 1)));
  refused("PDGESV", 2, pgesv.info<double>(n, 50, a, ipiv, b));
}

// ScaLAPACK does not check these.
BOOST_FIXTURE_TEST_CASE(pivots_outside_the_matrix_are_refused, System) {
  refused("PDGETRS", 8, pgetrs.info<double>('N', n, 2, a, ipiv, b));
}

BOOST_FIXTURE_TEST_CASE(one_ranks_bad_argument_is_refused_on_all, System) {
  const bool odd_one = world_rank() == 2;
  refused("PDPOTRF", 609, ppotrf.info<double>('L', n, odd_one ? with(a, 9, 1) : a));
  refused("PDPOTRF", 2, ppotrf.info<double>('L', odd_one ? 0 : n, a));
  refused("PDPOTRF", 1, ppotrf.info<double>(odd_one ? 'U' : 'L', n, a));
  refused("PDGEQRF", 9, pgeqrf.info<double>(n, n, a, tau, work, odd_one ? -1 : 1000));
}

BOOST_FIXTURE_TEST_CASE(the_workspace_is_scalapacks, System) {
  // From (2, 3), with blocks of 4, grid rows hold 7 and 4 rows, and grid columns 8 and 4 columns.
  const int wanted = 4 * ((grid.row == 0 ? 7 : 4) + (grid.col == 0 ? 8 : 4) + 4);
  BOOST_TEST(pgeqrf.info<double>(10, 10, from(a, 2, 3), tau, work, -1) == 0);
  BOOST_TEST(work[0] == wanted);
  refused("PDGEQRF", 9, pgeqrf.info<double>(10, 10, from(a, 2, 3), tau, work, wanted - 1));
}

BOOST_FIXTURE_TEST_CASE(a_workspace_size_never_rounds_down, System) {
  // Each rank holds 2^23 rows and columns, and needs one entry more than their sum.
  constexpr int order = 1 << 24;
  const std::array descriptor{1, grid.context, order, order, 1, 1, 0, 0, order / 2};
  std::vector<float> size(1);
  BOOST_TEST(pgeqrf.info<float>(order, order, a.data, 1, 1, descriptor, tau, size, -1) == 0);
  BOOST_TEST(static_cast<int>(size[0]) > order);
}

BOOST_FIXTURE_TEST_CASE(empty_matrices_are_no_error, System) {
  const Distributed beyond = from(a, 101, 101);
  BOOST_TEST(ppotrf.info<double>('U', 0, beyond) == 0);
  BOOST_TEST(ppotrs.info<double>('U', n, 0, a, b) == 0);
  BOOST_TEST(pgetrf.info<double>(n, 0, a, ipiv) == 0);
  BOOST_TEST(pgetrs.info<double>('N', n, 0, a, ipiv, b) == 0);
  BOOST_TEST(pgesv.info<double>(0, 2, a, ipiv, b) == 0);
  BOOST_TEST(pgeqrf.info<double>(0, n, a, tau, work, 1000) == 0);
  ptrsm.call<double>('L', 'L', 'N', 'N', 0, 2, 1.0, beyond, b);
  pgemm.call<double>('N', 'N', n, 2, 0, 1.0, beyond, beyond, 2.0, b);
  BOOST_TEST((a.read() == minimum_matrix(n)));
  BOOST_TEST((b.read() == filled(n, 2, 2)));
}

BOOST_AUTO_TEST_CASE(grids_live_side_by_side) {
  const Blacs all(2, {0, 1, 2, 3});
  const Blacs first(1, {0, 3});
  const Blacs second(2, {2, 1});
  for (int round = 0; round < 2; ++round) {
    check_cholesky(all, 19);
    check_cholesky(first.is_member() ? first : second, first.is_member() ? 13 : 22);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
