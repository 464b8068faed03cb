#include "tests/blas/reference.hpp"

namespace tesela::blas::reference {
namespace {

struct Coefficients {
  Entry alpha;
  Entry beta;
};
/// Each beta takes its own path.
constexpr Coefficients coefficients[] = {{-1, 1}, {{2, 0.5}, 0}, {{0.5, -1}, {-2, 0.25}}};

template <class T>
void check_gemm(Index m, Index n, Index k, Index turn) {
  BOOST_TEST_INFO_SCOPE("m " << m << ", n " << n << ", k " << k);
  const Dense a = random<T>(m, k);
  const Dense b = random<T>(k + 1, n).block(1, 0, k, n);
  const Dense c = random<T>(m, n);
  const Dense product = a * b;
  for (const Form a_form : forms) {
    const Operand<T> left(a, a_form);
    for (const Form b_form : forms) {
      const Operand<T> right(b, b_form);
      const T alpha = scalar<T>(coefficients[++turn % 3].alpha);
      const T beta = scalar<T>(coefficients[turn % 3].beta);
      const Dense expected = Entry(alpha) * product + Entry(beta) * c;
      for_each_level([&](Cpu& cpu) {
        const Operand<T> result(beta == T(0) ? Dense(m, n, not_a_number) : c);
        gemm<T>(cpu, alpha, left.view(), right.view(), beta, result.view());
        BOOST_TEST(distance(result.values(), expected) < tolerance<T>(k));
      });
    }
  }
}

template <class T>
void check_rank_k(Symmetry symmetry, Index n, Index k, Index turn) {
  BOOST_TEST_INFO_SCOPE("n " << n << ", k " << k);
  const bool hermitian = symmetry == Symmetry::hermitian;
  const auto allowed = [&](Entry z) { return scalar<T>(hermitian ? z.real() : z); };
  const Dense a = random<T>(n, k);
  const Dense product = a * (hermitian ? a.adjoint() : a.transpose());
  const Dense b = random<T>(k, n);
  const Dense term = a * b;
  Dense c = random<T>(n, n);
  Dense stored = c;
  for (Index i = 0; i < n && hermitian; ++i) {
    c(i, i).imag(0);
    stored(i, i).imag(not_a_number);
  }
  for (const Form form : forms) {
    const Operand<T> factor(a, form);
    const Operand<T> second(b, form);
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const T alpha = allowed(coefficients[++turn % 3].alpha);
      const T beta = allowed(coefficients[turn % 3].beta);
      const auto check = [&](const Dense& added, const auto& update) {
        const Dense expected = (added + Entry(beta) * c).only(triangle(uplo));
        for_each_level([&](Cpu& cpu) {
          const Operand<T> result(beta == T(0) ? Dense(n, n, not_a_number) : stored, Form::plain,
                                  triangle(uplo));
          update(cpu, result.view());
          const Dense found = result.values();
          BOOST_TEST(distance(found, expected) < tolerance<T>(k));
          if (hermitian) BOOST_TEST(found(n / 2, n / 2).imag() == 0);
        });
      };
      check(Entry(alpha) * product, [&](Cpu& cpu, View<T> result) {
        rank_k<T>(cpu, symmetry, uplo, alpha, factor.view(), beta, result);
      });
      const T any_alpha = scalar<T>(coefficients[turn % 3].alpha);
      const Dense half = Entry(any_alpha) * term;
      check(half + (hermitian ? half.adjoint() : half.transpose()), [&](Cpu& cpu, View<T> result) {
        rank_2k<T>(cpu, symmetry, uplo, any_alpha, factor.view(), second.view(), beta, result);
      });
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(products)

BOOST_AUTO_TEST_CASE_TEMPLATE(gemm_on_small_sizes, T, Scalars) {
  for (const Index n : sizes({})) {
    check_gemm<T>(n, n, n, n);
    check_gemm<T>(n, 1 + n * 7 % 19, 1 + n * 11 % 67, n);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(gemm_across_cache_blocks, T, Scalars) {
  check_gemm<T>(419, 19, 531, 0);
  check_gemm<T>(53, 1061, 83, 1);
  check_gemm<T>(1013, 3, 41, 2);
  check_gemm<T>(7, 5, 9001, 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(gemm_with_one_or_two_columns, T, Scalars) {
  for (const Index n : sizes({333})) {
    for (const Index cols : {1, 2}) check_gemm<T>(n, cols, 1 + n * 11 % 67, n);
  }
}

// Thin products read their operands in place, and start with a short vector to align the rest.
BOOST_AUTO_TEST_CASE_TEMPLATE(thin_products_give_the_same_bits_at_any_alignment, T, Scalars) {
  constexpr Index room = 16;
  const auto thirds = [](Index count) {
    std::vector<T> entries;
    for (const Entry z : random<T>(count, 1).entries) entries.push_back(scalar<T>(z / 3.0));
    return entries;
  };
  for (const auto [m, n, k] :
       {std::array<Index, 3>{5, 3, 3}, {7, 7, 101}, {45, 1, 19}, {45, 2, 19}}) {
    const std::vector<T> a = thirds(m * k);
    const std::vector<T> b = thirds(k * n);
    for (const Form form : forms) {
      const bool transposed = form == Form::transposed || form == Form::adjoint;
      const bool conjugated = is_complex<T> && (form == Form::conjugated || form == Form::adjoint);
      for_each_level([&](Cpu& cpu) {
        const auto product = [&](Index shift) {
          std::vector<T> moved(a.size() + room);
          std::ranges::copy(a, moved.begin() + shift);
          std::vector<T> c = thirds(m * n);
          gemm<T>(cpu, scalar<T>({0.3, 0.7}),
                  {&moved[shift], m, k, transposed ? k : m, transposed, conjugated},
                  {b.data(), k, n, k}, 1, {c.data(), m, n, m});
          return c;
        };
        for (Index shift = 1; shift < room; ++shift)
          BOOST_TEST((product(shift) == product(0)), m << " x " << n << " x " << k);
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(gemm_large_enough_for_blis_with_avx2) { check_gemm<double>(389, 385, 387, 0); }

BOOST_AUTO_TEST_CASE_TEMPLATE(rank_k_on_all_sizes, T, Scalars) {
  for (const Symmetry symmetry : {Symmetry::hermitian, Symmetry::symmetric}) {
    for (const Index n : sizes({})) check_rank_k<T>(symmetry, n, 1 + n * 11 % 67, n);
    check_rank_k<T>(symmetry, 13, 700, 0);
    check_rank_k<T>(symmetry, 101, 300, 1);
    check_rank_k<T>(symmetry, 101, 7, 1);
    check_rank_k<T>(symmetry, 419, 250, 2);
  }
}

BOOST_AUTO_TEST_CASE(rank_k_wider_than_a_block) {
  check_rank_k<float>(Symmetry::symmetric, 1061, 5, 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_absent_product_only_scales, T, Scalars) {
  constexpr Index n = 50;
  const Dense unknown(n, n, not_a_number);
  const Dense c = random<T>(n, n);
  const Operand<T> a(unknown);
  for_each_level([&](Cpu& cpu) {
    const Operand<T> doubled(c);
    gemm<T>(cpu, 0, a.view().adjoint(), a.view(), 2, doubled.view());
    BOOST_TEST((doubled.values() == 2 * c));
    gemm<T>(cpu, 1, a.view().block(0, 0, n, 0), a.view().block(0, 0, 0, n), 2, doubled.view());
    BOOST_TEST((doubled.values() == 4 * c));
    const Operand<T> cleared(unknown, Form::plain, Part::upper);
    rank_k<T>(cpu, Symmetry::hermitian, Uplo::upper, 0, a.view(), 0, cleared.view());
    BOOST_TEST((cleared.values() == Dense(n, n)));
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_nan_spoils_only_its_own_row, T, Scalars) {
  Dense a = random<T>(29, 17);
  a(28, 3) = not_a_number;
  const Dense b = random<T>(17, 21);
  for_each_level([&](Cpu& cpu) {
    const Operand<T> c(Dense(29, 21));
    gemm<T>(cpu, 1, Operand<T>(a).view(), Operand<T>(b).view(), 1, c.view());
    const Dense found = c.values();
    BOOST_TEST(distance(found.block(0, 0, 28, 21), a.block(0, 0, 28, 17) * b) < tolerance<T>(17));
    for (Index j = 0; j < 21; ++j) BOOST_TEST(std::isnan(found(28, j).real()));
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::blas::reference
