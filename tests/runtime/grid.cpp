#include <algorithm>

#include <boost/test/unit_test.hpp>

#include <tesela/mpi.hpp>

#include "tests/support/placed.hpp"

namespace tesela::test {
namespace {

int world(int (*ask)(MPI_Comm, int*)) {
  int answer = 0;
  ask(MPI_COMM_WORLD, &answer);
  return answer;
}

/// Factors `scale`^2 min(i, j), and gathers the factor on every rank.
void check_factor(const Grid& grid, Index n, double scale) {
  const Matrix<double> a(grid, n, n, {5, 5});
  generate(
      [&](Index i, Index j) { return scale * scale * static_cast<double>(std::min(i, j) + 1); }, a);
  BOOST_TEST(potrf(Uplo::lower, a) == 0);
  const Matrix<double> gathered(n, n);
  copy(a, gathered);
  const Dense factor(n, n, [&](Index i, Index j) { return gathered(i, j); });
  BOOST_TEST((factor.triangle(Uplo::lower) == filled(n, n, scale).triangle(Uplo::lower)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(grid)

BOOST_AUTO_TEST_CASE(a_wrong_shape_is_an_error_on_every_rank) {
  const int size = world(MPI_Comm_size);
  BOOST_CHECK_THROW(make_grid(MPI_COMM_WORLD, size + 1, 1), Error);
  BOOST_CHECK_THROW(make_grid(MPI_COMM_WORLD, size - 1, 1), Error);
  BOOST_CHECK_THROW(make_grid(MPI_COMM_WORLD, world(MPI_Comm_rank) == 0 ? 0 : size, 1), Error);
}

BOOST_AUTO_TEST_CASE(one_ranks_failure_is_every_ranks) {
  const Grid grid = make_grid(MPI_COMM_WORLD);
  std::vector<double> share(100);
  BOOST_CHECK_THROW(
      Matrix<double>::on_grid(grid, share.data(), 10, 10, grid.rank() == 0 ? 1 : 10, {2, 2}),
      Error);
  if (grid.size() > 1) BOOST_CHECK_THROW(Matrix<double>(grid, 10 + grid.rank(), 10), Error);
  const auto fail_once = [](Index i, Index j) {
    return i == 9 && j == 9 ? throw Error("no entry") : 1.0;
  };
  BOOST_CHECK_THROW(generate(fail_once, Matrix<double>(grid, 10, 10, {3, 3})), Error);
  check_factor(grid, 12, 1);
}

BOOST_AUTO_TEST_CASE(halves_of_a_communicator_solve_different_systems) {
  const int half = world(MPI_Comm_rank) % 2;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, 0, &comm);
  const Grid grid = make_grid(comm);
  MPI_Comm_free(&comm);
  check_factor(grid, 20 + 13 * half, 1 + half);

  // Each rank has one row of a diagonal matrix.
  const std::array starts{0, 1};
  const int column = grid.rank();
  const double value = 2 + 2 * half;
  std::array x{8.0};
  BOOST_TEST(cg<double>({1, starts.data(), &column, &value, grid}, x, x).converged());
  BOOST_TEST(x[0] == 8 / value, boost::test_tools::tolerance(1e-14));
}

BOOST_AUTO_TEST_CASE(a_local_matrix_counts_as_held_by_all) {
  on_every_place([](const Place& place) {
    constexpr Index n = 26;
    const Placed<double> a(place, minimum_matrix(n));
    const Placed<double> b({}, minimum_matrix(n) * filled(n, 3, 1));
    BOOST_TEST(posv(Uplo::upper, a, b) == 0);
    BOOST_TEST((b.read() == filled(n, 3, 1)));
  });
}

BOOST_AUTO_TEST_CASE(one_rank_may_have_a_call_of_its_own_in_flight) {
  on_every_place([](const Place& place) {
    constexpr Index n = 26;
    const Placed<double> a(place, minimum_matrix(n));
    const Placed<double> b({}, minimum_matrix(n) * filled(n, 3, 1));
    const Future solved = async::posv(Uplo::lower, a, b);
    const Future own = place.grid.rank() == 0 ? async::scale(1, b) : Future();
    trmm(Side::left, Uplo::lower, Diag::non_unit, 1, a.block(0, 0, 20, 20), b.block(3, 0, 20, 3));
    BOOST_TEST(b(22, 2) == 20);
  });
}

BOOST_AUTO_TEST_CASE(the_application_may_communicate_during_a_call) {
  // Far more tasks than the submission window holds.
  const WithTile tiled(TileShape{2, 2});
  const Placed<double> a(places().back(), minimum_matrix(machine().gpus.empty() ? 110 : 30));
  Future factored = async::potrf(Uplo::lower, a);
  MPI_Barrier(MPI_COMM_WORLD);
  BOOST_TEST(factored.wait() == 0);
  BOOST_TEST(
      (a.read().triangle(Uplo::lower) == filled(a.rows(), a.rows(), 1).triangle(Uplo::lower)));
}

BOOST_AUTO_TEST_CASE(ranks_on_one_host_divide_its_gpus, *boost::unit_test::precondition([](auto) {
                       return std::getenv("CUDA_DOUBLE_DEVICES") != nullptr;
                     })) {
  const std::vector<Gpu> own = machine().gpus;
  std::vector<int> users(8);
  for (const Gpu& gpu : own) ++users.at(gpu.device);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), 8, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const char* const doubled = std::getenv("CUDA_DOUBLE_DEVICES");
  constexpr std::size_t doubled_memory = std::size_t{80} << 30;
  const int sharing = users.at(own.at(0).device);
  BOOST_TEST(sharing == std::max(world(MPI_Comm_size) / std::stoi(doubled), 1));
  BOOST_TEST(own[0].memory * sharing < doubled_memory);
  BOOST_TEST(own[0].memory * sharing > doubled_memory / 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
