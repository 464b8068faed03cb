#include <algorithm>
#include <cmath>

#include "blas/cpu/cpu.hpp"
#include "blas/cpu/simd/kernels.hpp"
#include "blas/cpu/team.hpp"
#include "blas/mirrored.hpp"

namespace tesela::blas {
namespace {

/// C = alpha A B + beta C, in one triangle
template <class T>
void update_triangle(Cpu& cpu, Uplo uplo, T alpha, ConstView<T> a, ConstView<T> b, T beta,
                     View<T> c) {
  const Index n = c.rows;
  const Index depth = a.cols;
  const auto form = [&](Cpu& own, Index k, Index length, View<T> sum) {
    update_triangle<T>(own, uplo, alpha, a.block(0, k, n, length), b.block(k, 0, length, n), 0,
                       sum);
  };
  const auto add = [&](View<T> sum, bool is_first) {
    for_each<AddEntry<T>>(cpu, n, n, part_of(uplo), 1, sum, is_first ? beta : 1, c);
  };
  if (sum_in_shares<T>(cpu, n, n, depth, form, add)) return;

  // Shares are block columns of equal area, counted from the triangle's tip.
  const auto from_tip = [&](Index share) {
    return std::min(simd::round_up(std::lround(std::sqrt(volume(share, n))), 8), n);
  };
  const auto update_columns = [&](Cpu& own, Index first, Index length) {
    const Index height = from_tip(first);
    const Index width = from_tip(first + length) - height;
    if (width == 0) return;
    const Index j = uplo == Uplo::lower ? n - height - width : height;
    const Index i = uplo == Uplo::lower ? n - height : 0;
    const ConstView<T> cols = b.block(0, j, depth, width);
    update_triangle<T>(own, uplo, alpha, a.block(j, 0, width, depth), cols, beta,
                       c.block(j, j, width, width));
    if (height > 0)
      gemm<T>(own, alpha, a.block(i, 0, height, depth), cols, beta, c.block(i, j, height, width));
  };
  if (Shares(cpu, n, volume(n, n, depth + 8)).run(update_columns)) return;
  const simd::Shape shape = uplo == Uplo::lower ? simd::Shape::lower : simd::Shape::upper;
  simd::kernels<T>(cpu).multiply(cpu, shape, alpha, a, b, beta, c);
}

/// The same for a product that has this symmetry.
template <class T>
void update_triangle(Cpu& cpu, Symmetry symmetry, Uplo uplo, T alpha, ConstView<T> a,
                     ConstView<T> b, T beta, View<T> c) {
  const auto make_diagonal_real = [&] {
    if (!is_complex<T> || symmetry != Symmetry::hermitian) return;
    for (Index i = 0; i < c.rows; ++i) *c.address(i, i) = std::real(*c.address(i, i));
  };
  // The diagonal's imaginary parts may hold anything, and beta would mix a NaN into the real ones.
  if (beta != T(0)) make_diagonal_real();
  update_triangle<T>(cpu, uplo, alpha, a, b, beta, c);
  make_diagonal_real();
}

}  // namespace

template <class T>
void rank_k(Cpu& cpu, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
            std::type_identity_t<T> beta, View<T> c) {
  update_triangle<T>(cpu, symmetry, uplo, alpha, a, a.mirror(symmetry), beta, c);
}

template <class T>
void rank_2k(Cpu& cpu, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
             ConstView<T> b, std::type_identity_t<T> beta, View<T> c) {
  const Index n = c.rows;
  const Index k = a.cols;
  if (n <= std::max<Index>(2 * k, 48) || alpha == T(0))
    return add_product_and_mirror<T>(cpu, symmetry, uplo, alpha, a, b, beta, c);
  // A shallow product takes less time than its mirroring. With W = (alpha A, B^H, alpha A), both
  // terms are one product: of W's first two blocks and its last two.
  const Scratch<T> w(cpu, n, 3 * k);
  for_each<AddEntry<T>>(cpu, n, k, Part::all, alpha, a, 0, w.block(0, 0, n, k));
  copy<T>(cpu, b.mirror(symmetry), w.block(0, k, n, k));
  copy<T>(cpu, w.block(0, 0, n, k), w.block(0, 2 * k, n, k));
  update_triangle<T>(cpu, symmetry, uplo, 1, w.block(0, 0, n, 2 * k),
                     w.block(0, k, n, 2 * k).mirror(symmetry), beta, c);
}

#define TESELA_INSTANTIATE(T)                                              \
  template void rank_k(Cpu&, Symmetry, Uplo, T, ConstView<T>, T, View<T>); \
  template void rank_2k(Cpu&, Symmetry, Uplo, T, ConstView<T>, ConstView<T>, T, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas
