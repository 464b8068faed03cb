#include <sys/mman.h>

#include <algorithm>
#include <future>

#include "tests/blas/reference.hpp"

namespace tesela::blas::reference {
namespace {

constexpr Uplo both_triangles[] = {Uplo::lower, Uplo::upper};

/// Any triangle of it is well conditioned, with or without a unit diagonal.
template <class T>
Dense dominant(Index n) {
  const Dense small = (1 / static_cast<double>(n + 1)) * random<T>(n, n);
  return Operand<T>(small + Entry(scalar<T>({2, 1})) * identity(n, n)).values();
}

template <class T>
void check_solve_and_product(Side side, Uplo uplo, Diag diag, Index n, Index count) {
  BOOST_TEST_INFO_SCOPE(char(side)
                        << char(uplo) << char(diag) << ", n " << n << ", count " << count);
  const bool left = side == Side::left;
  Dense a = dominant<T>(n).only(triangle(uplo, diag));
  if (diag == Diag::unit) a = a + identity(n, n);
  const Dense x = left ? random<T>(n, count) : random<T>(count, n);
  const Dense b = left ? a * x : x * a;
  for (const Form form : forms) {
    const T alpha = form == Form::adjoint ? T(1) : scalar<T>({-2, 0.5});
    const Operand<T> matrix(a, form, triangle(uplo, diag));
    for_each_level([&](Cpu& cpu) {
      const Operand<T> result(b);
      trsm<T>(cpu, side, uplo, diag, alpha, matrix.view(), result.view());
      BOOST_TEST(distance(result.values(), Entry(alpha) * x) < tolerance<T>(n));
      const Operand<T> product(x);
      trmm<T>(cpu, side, uplo, diag, alpha, matrix.view(), product.view());
      BOOST_TEST(distance(product.values(), Entry(alpha) * b) < tolerance<T>(n));
    });
  }
}

/// Entries min(i, j), from 1. Its factor is a triangle of ones.
Dense minima(Index n) {
  Dense a(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) a(i, j) = static_cast<double>(std::min(i, j) + 1);
  }
  return a;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(triangles)

BOOST_AUTO_TEST_CASE_TEMPLATE(trsm_and_trmm_with_every_flag, T, Scalars) {
  for (const Side side : {Side::left, Side::right}) {
    for (const Uplo uplo : both_triangles) {
      for (const Diag diag : {Diag::non_unit, Diag::unit}) {
        for (const Index n : sizes({}))
          check_solve_and_product<T>(side, uplo, diag, n, 1 + n * 29 % 64);
        check_solve_and_product<T>(side, uplo, diag, 301, 53);
        for (const Index n : {1, 7, 8, 19, 139}) {
          for (const Index count : {1, 2, 3, 5})
            check_solve_and_product<T>(side, uplo, diag, n, count);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(trsm_with_a_zero_alpha_reads_nothing, T, Scalars) {
  const Operand<T> a(Dense(5, 5, not_a_number));
  const Operand<T> b(Dense(5, 3, not_a_number));
  trsm<T>(Cpu::local(), Side::left, Uplo::lower, Diag::non_unit, 0, a.view(), b.view());
  BOOST_TEST((b.values() == Dense(5, 3)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(potrf_finds_the_factor, T, Scalars) {
  for (const Index n : sizes({128, 191, 333})) {
    BOOST_TEST_INFO_SCOPE("n " << n);
    const Dense l = dominant<T>(n).only(Part::strictly_lower) + 1.5 * identity(n, n);
    Dense a = l * l.adjoint();
    for (Index i = 0; i < n; ++i) a(i, i).imag(not_a_number);  // LAPACK ignores these
    for (const Uplo uplo : both_triangles) {
      const Dense expected = uplo == Uplo::lower ? l : l.adjoint();
      for_each_level([&](Cpu& cpu) {
        const Operand<T> factor(a, Form::plain, triangle(uplo));
        BOOST_TEST(potrf(cpu, uplo, factor.view()) == 0);
        BOOST_TEST(distance(factor.values(), expected) < tolerance<T>(n));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(potrf_reports_the_first_bad_pivot, T, Scalars) {
  constexpr Index n = 300;
  for (const Index pivot : {1, 5, 8, 9, 161, 299}) {
    Dense singular = minima(n);
    singular(pivot - 1, pivot - 1) -= 1;
    singular(n - 1, n - 1) = -1;
    Dense unknown = minima(n);
    unknown(pivot - 1, pivot / 3) = unknown(pivot / 3, pivot - 1) = not_a_number;
    for (const Uplo uplo : both_triangles) {
      for_each_level([&](Cpu& cpu) {
        BOOST_TEST(potrf(cpu, uplo, Operand<T>(singular).view()) == pivot);
        BOOST_TEST(potrf(cpu, uplo, Operand<T>(unknown).view()) == pivot);
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(offsets_pass_32_bits) {
  constexpr Index n = 300;
  constexpr Index ld = Index{1} << 26;
  constexpr std::size_t bytes = n * ld * sizeof(float);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  BOOST_TEST_REQUIRE(memory != MAP_FAILED);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  const View<float> spread{static_cast<float*>(memory), n, n, ld};
  for (const Uplo uplo : both_triangles) {
    for_each_level([&](Cpu& cpu) {
      const Operand<float> a(minima(n));
      copy<float>(cpu, a.view(), spread);
      BOOST_TEST(potrf(cpu, uplo, spread) == 0);
      copy<float>(cpu, spread, a.view());
      BOOST_TEST((a.values().only(triangle(uplo)) == Dense(n, n, 1).only(triangle(uplo))));
    });
  }
  munmap(memory, bytes);
}

BOOST_AUTO_TEST_CASE(threads_share_no_state) {
  constexpr Index n = 600;
  const auto factor = [](Level level, double root) {
    Cpu cpu(level);
    const Operand<double> a(root * root * minima(n));
    potrf(level == Cpu::highest_level() ? Cpu::local() : cpu, Uplo::lower, a.view());
    return *a.view().address(n - 1, n - 1);
  };
  std::vector<std::future<double>> corners;
  for (int i = 0; i < 8; ++i) {
    const Level level = i % 2 == 0 ? Level::baseline : Cpu::highest_level();
    corners.push_back(std::async(std::launch::async, factor, level, 1 << i));
  }
  for (int i = 0; i < 8; ++i) BOOST_TEST(corners[i].get() == (1 << i));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::blas::reference
