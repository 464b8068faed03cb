// Inputs that linear algebra libraries tend to get wrong, through each interface that the test
// program has and in each of its places.

#include <sys/mman.h>

#include <bit>

#include <boost/test/unit_test.hpp>

#include "tests/support/guest.hpp"
#include "tests/support/interfaces.hpp"
#include "tests/support/placed.hpp"
#include "tests/support/residuals.hpp"

namespace tesela::test {
namespace {

using Api = Interface<double>;
using Operand = Placed<double>;
using Body = std::function<void(const Api&, const Place&)>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

bool on_ranks() { return places().front().memory == Memory::grid; }

void run_if_suited(const Body& body, const Api& api, Place place) {
  if (place.memory == Memory::device && !api.takes_device_arrays) return;
  BOOST_TEST_INFO_SCOPE(api.name);
  place.has_margin = !api.needs_whole_blocks;
  body(api, place);
}

void in_tiles(Index tile, const Body& body) {
  for (const Api& api : interfaces())
    on_every_place({tile, tile}, [&](const Place& place) { run_if_suited(body, api, place); });
}

void as_set(const Body& body) {
  for (const Api& api : interfaces()) {
    for (const Place& place : places()) run_if_suited(body, api, place);
  }
}

/// As tasks, and with the default settings, under which one process needs none for these sizes.
void everywhere(Index tile, const Body& body) {
  in_tiles(tile, body);
  if (!on_ranks()) as_set(body);
}

boost::unit_test::precondition needs(auto Api::*routine) {
  return boost::unit_test::precondition(
      [routine](auto /*test*/) { return interfaces().front().*routine != nullptr; });
}

/// A matrix, or this rank's share of one, in pages of its own. Those between its columns fault.
class Mapped : public Matrix<double> {
public:
  static bool suits(const Place& place) {
    return place.memory == Memory::host || place.memory == Memory::grid;
  }

  Mapped(const Place& place, const Dense& values, Index stride = 1 << 13)
      : dealt_(deal(place, values.rows(), values.cols())),
        bytes_(static_cast<std::size_t>(stride * (dealt_.cols.local_extent() + 1)) *
               sizeof(double)) {
    void* const pages =
        mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    BOOST_REQUIRE(pages != MAP_FAILED);
    auto* const entries = static_cast<double*>(pages);
    Matrix::operator=(place.memory == Memory::grid
                          ? on_grid(place.grid, entries, values.rows(), values.cols(), stride,
                                    {dealt_.rows.block, dealt_.cols.block})
                          : on_host(entries, values.rows(), values.cols(), stride));
    allow(PROT_READ | PROT_WRITE);
    write(values);
  }
  Mapped(const Mapped&) = delete;
  Mapped& operator=(const Mapped&) = delete;
  ~Mapped() { munmap(data(), bytes_); }

  void allow(int protection) const {
    const auto bytes = static_cast<std::size_t>(dealt_.rows.local_extent()) * sizeof(double);
    for (Index j = 0; j < dealt_.cols.local_extent(); ++j)
      mprotect(data() + j * ld(), bytes, protection);
  }
  void write(const Dense& values) const {
    visit(values, [](double& entry, double value) { entry = value; });
  }
  [[nodiscard]] bool holds(const Dense& values) const {
    bool same = true;
    visit(values, [&](double entry, double value) { same = same && entry == value; });
    return same;
  }

private:
  void visit(const Dense& values, const auto& use) const {
    for (Index j = 0; j < dealt_.cols.local_extent(); ++j) {
      for (Index i = 0; i < dealt_.rows.local_extent(); ++i)
        use(data()[i + j * ld()],
            values(dealt_.rows.to_global(i), dealt_.cols.to_global(j)).real());
    }
  }

  Distribution dealt_;
  std::size_t bytes_;
};

/// What the lower Cholesky factorization leaves of `root` squared times the minimum matrix.
Dense factored_minimum(Index n, double root = 1) {
  return filled(n, n, root).triangle(Uplo::lower) +
         root * root * minimum_matrix(n).triangle(Uplo::upper).with_diagonal(0);
}

void check_exact_factor(const Api& api, const Place& place, Index n, Uplo uplo = Uplo::lower) {
  const Operand a(place, minimum_matrix(n).triangle(uplo, nan));
  BOOST_TEST(api.potrf(uplo, a) == 0);
  BOOST_TEST((a.read() == filled(n, n, 1).triangle(uplo, nan)), "n = " << n);
}

double backward_error(const Dense& a, const Dense& x, const Dense& b) {
  return (a * x - b).norm() / (a.norm() * x.norm());
}

/// Conditions, and factors for all entries.
constexpr std::pair<double, double> extremes[] = {{10, 1e-200}, {10, 1e200}, {1e14, 1}};

}  // namespace

BOOST_AUTO_TEST_SUITE(edge_cases)

BOOST_AUTO_TEST_CASE(cholesky_reports_the_first_bad_pivot_and_recovers) {
  Dense indefinite = minimum_matrix(8);
  indefinite(4, 4) -= 1;
  indefinite(7, 7) = -8;
  Dense with_nan = minimum_matrix(8);
  with_nan(5, 1) = nan;
  everywhere(3, [&](const Api& api, const Place& place) {
    for (const Uplo uplo : both_triangles) {
      BOOST_TEST(api.potrf(uplo, Operand(place, indefinite)) == 5);
      check_exact_factor(api, place, 8, uplo);
    }
    BOOST_TEST(api.potrf(Uplo::lower, Operand(place, with_nan)) == 6);
    BOOST_TEST(api.potrf(Uplo::upper, Operand(place, with_nan.transpose())) == 6);
    BOOST_TEST(api.potrf(Uplo::lower, Operand(place, filled(1, 1, -1))) == 1);
  });
}

BOOST_AUTO_TEST_CASE(lu_keeps_pivots_in_range_among_nan) {
  everywhere(3, [](const Api& api, const Place& place) {
    const Column<Index> pivots(place, 8);
    api.getrf(Operand(place, filled(8, 8, nan)), pivots);
    const std::vector<Index> rows = pivots.read();
    for (Index i = 0; i < 8; ++i) BOOST_TEST((rows[i] > i && rows[i] <= 8));
  });
}

BOOST_AUTO_TEST_CASE(lu_completes_a_singular_matrix) {
  everywhere(2, [](const Api& api, const Place& place) {
    const Operand a(place, filled(3, 3, 1));
    const Column<Index> pivots(place, 3);
    BOOST_TEST(api.getrf(a, pivots) == 2);
    BOOST_TEST((pivots.read() == std::vector<Index>{1, 2, 3}));
    BOOST_TEST(lu_ratio<double>(filled(3, 3, 1), a.read(), pivots.read()) == 0);
  });
}

BOOST_AUTO_TEST_CASE(what_a_zero_multiplies_is_not_read) {
  everywhere(4, [](const Api& api, const Place& place) {
    const Operand ones(place, filled(11, 11, 1));
    const Operand nans(place, filled(11, 11, nan));
    const Operand c(place, filled(11, 11, nan));
    api.gemm(2, ones, ones, 0, c);
    BOOST_TEST((c.read() == filled(11, 11, 22)));
    api.gemm(0, nans, ones, 0.5, c);
    BOOST_TEST((c.read() == filled(11, 11, 11)));
    api.gemm(1, nans.block(0, 0, 11, 0), ones.block(0, 0, 0, 11), 2, c);
    BOOST_TEST((c.read() == filled(11, 11, 22)));
    api.trsm(Uplo::lower, 0, nans, c);
    BOOST_TEST((c.read() == filled(11, 11, 0)));
  });
}

BOOST_AUTO_TEST_CASE(the_frobenius_norm_keeps_nan_and_does_not_overflow, *needs(&Api::lange)) {
  everywhere(2, [](const Api& api, const Place& place) {
    if (api.lange == nullptr) return;
    for (const double size : {0.0, 1e200, 1e-200}) {
      BOOST_TEST(api.lange(Norm::frobenius, Operand(place, filled(4, 4, size))) == 4 * size,
                 boost::test_tools::tolerance(size == 0 ? 0 : 1e-15));
    }
    for (Index tile = 0; tile < 4; ++tile) {
      Dense a = filled(4, 4, 0);
      a(tile % 2 * 2 + 1, tile / 2 * 2) = nan;
      BOOST_TEST(std::isnan(api.lange(Norm::frobenius, Operand(place, a))));
    }
  });
}

BOOST_AUTO_TEST_CASE(the_gaps_of_a_huge_leading_dimension_are_never_touched) {
  everywhere(16, [](const Api& api, const Place& place) {
    if (!Mapped::suits(place)) return;
    const Mapped a(place, minimum_matrix(72), Index{1} << 26);
    BOOST_TEST(api.potrf(Uplo::lower, a) == 0);
    BOOST_TEST(a.holds(factored_minimum(72)));
  });
}

BOOST_AUTO_TEST_CASE(empty_matrices_are_no_error) {
  everywhere(2, [](const Api& api, const Place& place) {
    const auto empty = [&](Index rows, Index cols) -> Matrix<double> {
      const Index ld = std::max<Index>(rows, 1);
      if (place.memory == Memory::grid)
        return Matrix<double>::on_grid(place.grid, nullptr, rows, cols, ld, {2, 2});
      return Matrix<double>::on_host(nullptr, rows, cols, ld);
    };
    const auto none = Matrix<Index>::on_host(nullptr, 0, 1, 1);
    BOOST_TEST(api.potrf(Uplo::upper, empty(0, 0)) == 0);
    BOOST_TEST(api.posv(Uplo::lower, Operand(place, {}), empty(0, 3)) == 0);
    BOOST_TEST(api.gesv(Operand(place, {}), none, empty(0, 3)) == 0);
    for (const auto& [m, n] : {std::pair{0, 3}, {3, 0}}) {
      BOOST_TEST(api.getrf(empty(m, n), none) == 0);
      BOOST_TEST(api.getrf(Operand(place, filled(m, n, 0)), none) == 0);
      BOOST_CHECK_NO_THROW(api.geqrf(empty(m, n), Matrix<double>::on_host(nullptr, 0, 1, 1)));
    }
    // With no right-hand side, A is still factored.
    const Operand a(place, minimum_matrix(3));
    BOOST_TEST(api.posv(Uplo::lower, a, empty(3, 0)) == 0);
    BOOST_TEST((a.read() == factored_minimum(3)));
    BOOST_CHECK_NO_THROW(api.gemm(1, a, empty(3, 0), 0, empty(3, 0)));
    BOOST_CHECK_NO_THROW(api.trsm(Uplo::lower, 1, a, empty(3, 0)));
    api.gemm(1, empty(3, 0), empty(0, 3), 2, a);
    BOOST_TEST((a.read() == 2 * factored_minimum(3)));
  });
}

// Each operand has another leading dimension, and `read` compares the bits of its padding.
BOOST_AUTO_TEST_CASE(padding_and_the_unused_triangle_keep_their_bits) {
  constexpr auto marked = std::bit_cast<double>(0x7ff8'0000'dead'beefULL);
  everywhere(4, [&](const Api& api, const Place& place) {
    const Operand a(place, filled(10, 5, 1));
    const Operand b(place, filled(5, 7, 2));
    const Operand c(place, filled(10, 7, 3));
    api.gemm(1, a, b, 1, c);
    BOOST_TEST((a.read() == filled(10, 5, 1) && b.read() == filled(5, 7, 2)));
    BOOST_TEST((c.read() == filled(10, 7, 13)));
    for (const Uplo uplo : both_triangles) {
      const Operand factor(place, minimum_matrix(9).triangle(uplo, marked));
      const Operand x(place, minimum_matrix(9) * filled(9, 2, 1));
      BOOST_TEST(api.posv(uplo, factor, x) == 0);
      BOOST_TEST((x.read() == filled(9, 2, 1)));
      const Dense found = factor.read();
      const Dense expected = filled(9, 9, 1).triangle(uplo, marked);
      const auto bits = [](Entry entry) { return std::bit_cast<Index>(entry.real()); };
      Index changed = 0;
      for (Index k = 0; k < 81; ++k)
        changed += bits(found(k % 9, k / 9)) == bits(expected(k % 9, k / 9)) ? 0 : 1;
      BOOST_TEST(changed == 0);
    }
  });
}

BOOST_AUTO_TEST_CASE(operands_may_be_blocks_of_one_array) {
  const Dense whole = Random(false).matrix(29, 31);
  const Dense product = whole.block(10, 0, 19, 9) * whole.block(0, 11, 9, 20);
  const Dense expected(29, 31, [&](Index i, Index j) {
    return i >= 10 && j >= 11 ? product(i - 10, j - 11) : whole(i, j);
  });
  everywhere(8, [&](const Api& api, const Place& place) {
    const Operand a(place, whole);
    api.gemm(1, a.block(10, 0, 19, 9), a.block(0, 11, 9, 20), 0, a.block(10, 11, 19, 20));
    BOOST_TEST(ratio<double>(a.read() - expected, expected.norm(), 9) < threshold);
  });
}

BOOST_AUTO_TEST_CASE(inputs_may_be_read_only) {
  constexpr Index n = 83;
  const Dense ones = filled(n, n, 1).triangle(Uplo::lower);
  everywhere(32, [&](const Api& api, const Place& place) {
    if (!Mapped::suits(place)) return;
    const Mapped l(place, ones);
    const Mapped u(place, ones.transpose());
    l.allow(PROT_READ);
    u.allow(PROT_READ);
    const Mapped c(place, filled(n, n, nan));
    api.gemm(1, l, u, 0, c);
    BOOST_TEST(c.holds(minimum_matrix(n)));
    api.trsm(Uplo::lower, 1, l, c);
    BOOST_TEST(c.holds(ones.transpose()));
  });
}

// On a grid, some ranks then hold nothing.
BOOST_AUTO_TEST_CASE(every_small_size_is_right) {
  everywhere(4, [](const Api& api, const Place& place) {
    Random random(false);
    for (Index n = 0; n <= 13; ++n) {
      BOOST_TEST_INFO_SCOPE("n = " << n);
      check_exact_factor(api, place, n, both_triangles[n / 2 % 2]);
      if (on_ranks() && n % 3 != 1) continue;
      const Dense a = random.matrix(n, n);
      const Operand lu(place, a);
      const Column<Index> pivots(place, n);
      BOOST_TEST(api.getrf(lu, pivots) == 0);
      BOOST_TEST(lu_ratio<double>(a, lu.read(), pivots.read()) < threshold);
      const Operand qr(place, a);
      const Column<double> tau(place, n);
      api.geqrf(qr, tau);
      BOOST_TEST(qr_ratio(a, qr.read(), tau.read()) < threshold);
    }
  });
}

BOOST_AUTO_TEST_CASE(every_grid_and_memory_is_right) {
  const WithTile tiled(TileShape{4, 4});
  as_set([](const Api& api, const Place& place) {
    for (const Index n : {1, 3, 21}) check_exact_factor(api, place, n);
  });
}

BOOST_AUTO_TEST_CASE(a_refilled_matrix_leaves_no_stale_tile) {
  constexpr Index n = 21;
  in_tiles(4, [](const Api& api, const Place& place) {
    if (!Mapped::suits(place)) return;
    const Mapped a(place, filled(n, n, nan));
    for (const double root : {1.0, 2.0}) {
      a.write(root * root * minimum_matrix(n));
      BOOST_TEST(api.potrf(Uplo::lower, a) == 0);
      BOOST_TEST(a.holds(factored_minimum(n, root)));
    }
  });
}

BOOST_AUTO_TEST_CASE(device_memory_may_be_short, *boost::unit_test::precondition([](auto /*test*/) {
                       return !machine().gpus.empty();
                     })) {
  constexpr Index n = 72;
  const Settings before = settings();
  // A third of the matrix, and less than a tile.
  for (const std::size_t bytes : {n * n * sizeof(double) / 3, std::size_t{1000}}) {
    Settings scarce = before;
    scarce.gpu_memory = bytes;
    configure(scarce);
    in_tiles(16, [](const Api& api, const Place& place) { check_exact_factor(api, place, n); });
  }
  configure(before);
}

BOOST_AUTO_TEST_CASE(least_squares_is_stable_at_any_scale_and_condition, *needs(&Api::gels)) {
  const Dense x = Random(false).matrix(10, 1);
  everywhere(8, [&](const Api& api, const Place& place) {
    for (const auto& [condition, scale] : extremes) {
      BOOST_TEST_INFO_SCOPE("condition " << condition << ", scale " << scale);
      const Dense a(25, 10, conditioned_entries<double>(25, 10, condition));
      const Operand b(place, scale * (a * x));
      BOOST_TEST(api.gels(Operand(place, scale * a), b) == 0);
      const Dense found = b.read().block(0, 0, 10, 1);
      BOOST_TEST(backward_error(a, found, a * x) < 4 * epsilon);
      BOOST_TEST((found - x).norm() < 4 * condition * epsilon * x.norm());
    }
  });
}

BOOST_AUTO_TEST_CASE(refinement_is_stable_at_any_scale_and_condition, *needs(&Api::refined_posv)) {
  constexpr Index n = 20;
  const Dense x = Random(false).matrix(n, 1);
  everywhere(8, [&](const Api& api, const Place& place) {
    if (api.refined_posv == nullptr) return;
    for (const auto& [condition, scale] : extremes) {
      BOOST_TEST_INFO_SCOPE("condition " << condition << ", scale " << scale);
      const Dense a(n, n, positive_definite_entries<double>(n, condition));
      const Operand b(place, scale * (a * x));
      const Operand by_cholesky(place, filled(n, 1, nan));
      const Operand by_lu(place, filled(n, 1, nan));
      BOOST_TEST(api.refined_posv(Uplo::lower, Operand(place, scale * a), b, by_cholesky) == 0);
      BOOST_TEST(api.refined_gesv(Operand(place, scale * a), Column<Index>(place, n), b, by_lu) ==
                 0);
      BOOST_TEST(backward_error(a, by_cholesky.read(), a * x) < 4 * epsilon);
      BOOST_TEST(backward_error(a, by_lu.read(), a * x) < 4 * epsilon);
    }
  });
}

BOOST_AUTO_TEST_CASE(ranks_are_left_as_they_were,
                     *boost::unit_test::precondition([](auto /*test*/) { return on_ranks(); })) {
  const Body factor = [](const Api& api, const Place& place) {
    check_exact_factor(api, place, 40);
  };
  stop();
  check_leaves_no_trace([&] { run_if_suited(factor, interfaces().front(), places().front()); });
}

BOOST_AUTO_TEST_SUITE_END()

// This needs a GPU so slow that the cores take a share.
BOOST_AUTO_TEST_CASE(cores_and_a_gpu_share_a_product_exactly, *boost::unit_test::disabled()) {
  constexpr Index n = 96;
  const WithTile tiled(TileShape{24, 24});
  const Dense square = minimum_matrix(n) * minimum_matrix(n);
  const Place place = places().front();
  for (const Api& api : interfaces()) {
    BOOST_TEST_INFO_SCOPE(api.name);
    const Mapped a(place, minimum_matrix(n));
    const Mapped c(place, filled(n, n, 0));
    const Statistics before = statistics();
    int wrong = 0;
    for (int repeat = 1; repeat <= 200; ++repeat) {
      const Dense expected = repeat * square;
      api.gemm(1, a, a, 1, c);
      wrong += c.holds(expected) ? 0 : 1;
    }
    BOOST_TEST(wrong == 0);
    BOOST_TEST(statistics().gpu_tasks[0] > before.gpu_tasks[0]);
    BOOST_TEST(statistics().cpu_tasks > before.cpu_tasks);
  }
}

}  // namespace tesela::test
