#include "blas/cpu/cpu.hpp"
#include "blas/cpu/simd/kernels.hpp"
#include "blas/cpu/team.hpp"
#include "blas/halves.hpp"

namespace tesela::blas {

template <class T>
void trmm(Cpu& cpu, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha, ConstView<T> a,
          View<T> b) {
  const Index n = a.rows;
  const Strips<T> strips{side, b};
  const auto multiply_some = [&](Cpu& own, Index first, Index count) {
    trmm<T>(own, side, uplo, diag, alpha, a, strips.some(first, count));
  };
  const Index count = strips.count();
  if (Shares(cpu, count, volume(n, n, count), count > 32 * n ? 4 : 1).run(multiply_some)) return;
  // Packing the triangle pays only if enough of B goes by it.
  if (n > (count < 32 ? 64 : 256))
    return trmm_by_halves<T>(cpu, simd::half(n), side, uplo, diag, alpha, a, b);
  simd::kernels<T>(cpu).multiply_triangle(cpu, side, uplo, diag, alpha, a, b);
}

#define TESELA_INSTANTIATE(T) template void trmm(Cpu&, Side, Uplo, Diag, T, ConstView<T>, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas
