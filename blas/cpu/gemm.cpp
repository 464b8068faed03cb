#include <algorithm>

#include "blas/cpu/blis.hpp"
#include "blas/cpu/cpu.hpp"
#include "blas/cpu/simd/kernels.hpp"
#include "blas/cpu/team.hpp"

namespace tesela::blas {
namespace {

/// BLIS has tuned kernels for many processors that have no level here. With AVX2 it catches up on
/// large products, where its slower packing no longer counts, and with AVX-512 it never does.
bool suits_blis(Level level, Index shortest_side) {
  return level != Level::avx512 && shortest_side >= (level == Level::avx2 ? 384 : 48);
}

template <class T>
bool spread(Cpu& cpu, T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c) {
  const Index depth = a.cols;
  const auto form = [&](Cpu& own, Index k, Index length, View<T> sum) {
    gemm<T>(own, alpha, a.block(0, k, c.rows, length), b.block(k, 0, length, c.cols), 0, sum);
  };
  const auto add = [&](View<T> sum, bool is_first) {
    for_each<AddEntry<T>>(cpu, c.rows, c.cols, Part::all, 1, sum, is_first ? beta : 1, c);
  };
  if (sum_in_shares<T>(cpu, c.rows, c.cols, depth, form, add)) return true;
  const double flops = volume(c.rows + 8, c.cols + 8, 2 * (depth + 8));
  // Each share reads one operand whole.
  if (c.rows <= c.cols) {
    return Shares(cpu, c.cols, flops).run([&](Cpu& own, Index j, Index cols) {
      gemm<T>(own, alpha, a, b.block(0, j, depth, cols), beta, c.block(0, j, c.rows, cols));
    });
  }
  const Index each = c.cols > 8 && c.rows > 32 * c.cols ? 4 : 1;
  return Shares(cpu, c.rows, flops, each).run([&](Cpu& own, Index i, Index rows) {
    gemm<T>(own, alpha, a.block(i, 0, rows, depth), b, beta, c.block(i, 0, rows, c.cols));
  });
}

}  // namespace

template <class T>
void gemm(Cpu& cpu, std::type_identity_t<T> alpha, ConstView<T> a, ConstView<T> b,
          std::type_identity_t<T> beta, View<T> c) {
  if (cpu.team() != nullptr && alpha != T(0) && spread<T>(cpu, alpha, a, b, beta, c)) return;
  const simd::Kernels<T>& kernels = simd::kernels<T>(cpu);
  const Index narrow = std::min(c.rows, c.cols);
  const Index depth = alpha == T(0) ? 0 : a.cols;
  if (suits_blis(cpu.level(), std::min(narrow, depth))) {
    blis::gemm<T>(alpha, a, b, beta, c);
  } else if (a.transposed && !b.transposed && narrow <= 16 && depth >= 16 * narrow) {
    kernels.dots(alpha, a, b, beta, c);
  } else if (!a.transposed && c.cols <= 2 && depth > 0) {
    kernels.sweeps(alpha, a, b, beta, c);
  } else {
    kernels.multiply(cpu, simd::Shape::full, alpha, a, b, beta, c);
  }
}

#define TESELA_INSTANTIATE(T) template void gemm(Cpu&, T, ConstView<T>, ConstView<T>, T, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas
