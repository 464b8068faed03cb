#include <algorithm>

#include "blas/cpu/cpu.hpp"
#include "blas/cpu/simd/kernels.hpp"
#include "blas/cpu/team.hpp"
#include "blas/halves.hpp"

namespace tesela::blas {

template <class T>
void trsm(Cpu& cpu, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha, ConstView<T> a,
          View<T> b) {
  if (alpha == T(0)) {
    for (Index j = 0; j < b.cols; ++j) std::fill_n(b.address(0, j), b.rows, T(0));
    return;
  }
  const Index n = a.rows;
  const bool left = side == Side::left;
  const Strips<T> strips{side, b};
  const Index systems = strips.count();
  const auto solve_some = [&](Cpu& own, Index first, Index count) {
    trsm<T>(own, side, uplo, diag, alpha, a, strips.some(first, count));
  };
  if (Shares(cpu, systems, volume(n, n, systems), systems > 32 * n ? 4 : 1).run(solve_some)) return;
  // A team can share the products between the halves of a large triangle.
  if (left && b.cols <= 4 && (cpu.team() == nullptr || n < 960))
    return simd::kernels<T>(cpu).substitute(uplo, diag, alpha, a, b);
  // The leaf's vectors run across right-hand sides. With only a few, gemm is the faster.
  const Index leaf = left && b.cols < 8 ? 64 : 256;
  if (n <= leaf) {
    const auto solve = simd::kernels<T>(cpu).solve;
    if (left) return solve(cpu, opposite(uplo), diag, alpha, a.transpose(), b.transpose());
    return solve(cpu, uplo, diag, alpha, a, b);
  }
  trsm_by_halves<T>(cpu, simd::half(n), side, uplo, diag, alpha, a, b);
}

#define TESELA_INSTANTIATE(T) template void trsm(Cpu&, Side, Uplo, Diag, T, ConstView<T>, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas
