// Each routine is one or a few of the kernels that libtesela runs on a tile, or plain loops at the
// sizes where those were measured to be faster.

#include "interfaces/lapack/serial.hpp"

#include "algorithms/triangular/inverse.hpp"
#include "blas/cpu/cpu.hpp"
#include "interfaces/lapack/tiny.hpp"
#include "interfaces/lapack/workspace.hpp"

namespace tesela::lapack {
namespace {

using blas::Cpu;
using blas::Scratch;

/// The view of a symmetric or Hermitian matrix whose lower triangle is the stored one.
template <class T>
View<T> lower_of(Symmetry symmetry, Uplo uplo, const View<T>& a) {
  return uplo == Uplo::lower ? a : a.mirror(symmetry);
}

template <class T>
bool fits(Index order, const View<T>& a) {
  return a.rows <= order && a.cols <= order;
}

template <class T>
void expand(blas::Structure structure, const ConstView<T>& lower, const View<T>& whole) {
  if (!fits(4, whole)) return algorithms::Expand<T>::run(Cpu::local(), structure, lower, whole);
  for (Index j = 0; j < whole.cols; ++j) {
    for (Index i = 0; i < whole.rows; ++i) blas::ExpandEntry<T>()(i, j, structure, lower, whole);
  }
}

/// Kernels take their triangle on the right, and the loops on the left.
template <class Kernel, auto loops, class T>
void apply_triangle(bool is_tiny, Side side, Uplo uplo, Diag diag, T alpha, const ConstView<T>& a,
                    const View<T>& b) {
  const bool right = side == Side::right;
  if (alpha == T(0)) return Serial<T>::fill(Part::all, 0, 0, b);
  if (is_tiny) {
    return tiny::run([&] {
      loops(right ? opposite(uplo) : uplo, diag, alpha, tiny::In<T>(a).transpose(right),
            tiny::Entries<T>(b).transpose(right));
    });
  }
  if (right) return Kernel::run(Cpu::local(), uplo, diag, alpha, a, b);
  Kernel::run(Cpu::local(), opposite(uplo), diag, alpha, a.transpose(), b.transpose());
}

/// C -= tau x x^H C from column `first` on, where x is reflector k of V.
template <class T>
void reflect(T tau, const ConstView<T>& v, Index k, const View<T>& c, Index first) {
  const Index length = c.rows - k;
  const Index cols = c.cols - first;
  if (length * cols <= 160)
    return tiny::run([&] { tiny::reflect<T>(tau, tiny::In<T>(v), k, c, first); });
  Cpu& cpu = Cpu::local();
  const Scratch<T> x(cpu, length, 1);
  const Scratch<T> weights(cpu, cols, 1);
  const View<T> rows = c.block(k, first, length, cols);
  x.data[0] = 1;
  for (Index i = 1; i < length; ++i) x.set(i, 0, v.get(k + i, k));
  algorithms::Gemm<T>::run(cpu, 1, rows.adjoint(), x, 0, weights);
  algorithms::Gemm<T>::run(cpu, -tau, x, weights.adjoint(), 1, rows);
}

}  // namespace

template <class T>
void Serial<T>::copy(In a, Out b) {
  if (fits(8, b)) {
    return tiny::run([&] {
      for_each_entry(b, Part::all, Diag::non_unit,
                     [&](Index i, Index j) { b.set(i, j, a.get(i, j)); });
    });
  }
  if (b.transposed) return copy(a.transpose(), b.transpose());
  blas::copy<T>(Cpu::local(), b.conjugated ? a.conjugate() : a, b.stored());
}

template <class T>
void Serial<T>::fill(Part part, T off_diagonal, T diagonal, Out a) {
  if (a.transposed) return fill(blas::transposed(part), off_diagonal, diagonal, a.transpose());
  for (Index j = 0; j < a.cols; ++j) {
    const Index first = part == Part::lower ? std::min(j, a.rows) : 0;
    const Index end = part == Part::upper ? std::min(j, a.rows) : a.rows;
    std::fill(a.address(first, j), a.address(end, j), off_diagonal);
    if (j < a.rows) *a.address(j, j) = diagonal;
  }
}

template <class T>
void Serial<T>::gemm(T alpha, In a, In b, T beta, Out c) {
  const Index depth = alpha == T(0) ? 0 : a.cols;
  // C^T = B^T A^T
  const bool flip = c.transposed;
  const bool vectors = !is_complex<T> && (flip ? b.transposed : !a.transposed);
  if (depth == 0 || volume(c.rows, c.cols, depth) > (vectors ? 200 : 64))
    return algorithms::Gemm<T>::run(Cpu::local(), alpha, a, b, beta, c);
  tiny::run([&] {
    const auto right = tiny::In<T>(flip ? a : b).transpose(flip);
    tiny::In<T>(flip ? b : a).transpose(flip).specialised([&](const auto& left) {
      tiny::Entries<T>(c).transpose(flip).specialised(
          [&](const auto& result) { tiny::gemm(alpha, left, right, beta, result); });
    });
  });
}

template <class T>
void Serial<T>::symm(Symmetry symmetry, Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) {
  const bool hermitian = symmetry == Symmetry::hermitian;
  const auto structure = hermitian ? blas::Structure::hermitian : blas::Structure::symmetric;
  const Workspace<T> space(a.rows, a.rows);
  Out whole = space.view();
  if (alpha != T(0)) expand(structure, lower_of(symmetry, uplo, a), whole);
  side == Side::left ? gemm(alpha, whole, b, beta, c) : gemm(alpha, b, whole, beta, c);
}

template <class T>
void Serial<T>::rank_k(Symmetry symmetry, Uplo uplo, T alpha, In a, T beta, Out c) {
  algorithms::RankK<T>::run(Cpu::local(), symmetry, alpha, a, beta, lower_of(symmetry, uplo, c));
}

template <class T>
void Serial<T>::rank_2k(Symmetry symmetry, Uplo uplo, T alpha, In a, In b, T beta, Out c) {
  algorithms::Rank2K<T>::run(Cpu::local(), symmetry, alpha, a, b.mirror(symmetry), beta,
                             lower_of(symmetry, uplo, c));
}

template <class T>
void Serial<T>::trmm(Side side, Uplo uplo, Diag diag, T alpha, In a, Out b) {
  apply_triangle<algorithms::Trmm<T>, tiny::trmm<T>>(fits(6, b), side, uplo, diag, alpha, a, b);
}

template <class T>
void Serial<T>::trsm(Side side, Uplo uplo, Diag diag, T alpha, In a, Out b) {
  apply_triangle<algorithms::Trsm<T>, tiny::trsm<T>>(volume(a.rows, b.rows, b.cols) <= 36, side,
                                                     uplo, diag, alpha, a, b);
}

template <class T>
Index Serial<T>::zero_pivot(In a) {
  for (Index i = 0; i < std::min(a.rows, a.cols); ++i) {
    if (*a.address(i, i) == T(0)) return i + 1;
  }
  return 0;
}

template <class T>
void Serial<T>::trtri(Uplo uplo, Diag diag, Out a) {
  const View<T> l = lower_of(Symmetry::symmetric, uplo, a);
  if (fits(6, a)) return tiny::run([&] { tiny::trtri<T>(diag, l); });
  algorithms::Trtri<T>::run(Cpu::local(), diag, l);
}

template <class T>
void Serial<T>::lauum(Uplo uplo, Out a) {
  const View<T> l = lower_of(Symmetry::hermitian, uplo, a);
  if (fits(8, a)) return tiny::run([&] { tiny::lauum<T>(l); });
  algorithms::Lauum<T>::run(Cpu::local(), l);
}

template <class T>
Index Serial<T>::potrf(Uplo uplo, Out a) {
  if (fits(12, a))
    return tiny::run([&] { return tiny::potrf(tiny::Entries<T>(a).adjoint(uplo == Uplo::upper)); });
  return blas::potrf<T>(Cpu::local(), a.transposed ? opposite(uplo) : uplo, a.stored());
}

template <class T>
void Serial<T>::potrs(Uplo uplo, In factor, Out b) {
  const View<const T> l = lower_of(Symmetry::hermitian, uplo, factor);
  // X = L^-H L^-1 B
  trsm(Side::left, Uplo::lower, Diag::non_unit, 1, l, b);
  trsm(Side::left, Uplo::upper, Diag::non_unit, 1, l.adjoint(), b);
}

template <class T>
Index Serial<T>::getrf(Out a, Pivots pivots) {
  if (fits(16, a)) return tiny::run([&] { return tiny::getrf<T>(a, pivots.data); });
  Cpu& cpu = Cpu::local();
  Index info = 0;
  algorithms::as_plain(cpu, a, [&](View<T> plain) { info = blas::getrf<T>(cpu, plain, pivots); });
  return info;
}

template <class T>
void Serial<T>::getrs(Op op, In factors, Pivots pivots, Out b) {
  // X = U^-1 L^-1 P B, or P^T L^-T U^-T B
  const bool plain = op == Op::none;
  if (plain) laswp(Direction::forward, pivots, 0, b);
  trsm(Side::left, Uplo::lower, plain ? Diag::unit : Diag::non_unit, 1, with_op(op, factors), b);
  trsm(Side::left, Uplo::upper, plain ? Diag::non_unit : Diag::unit, 1, with_op(op, factors), b);
  if (!plain) laswp(Direction::backward, pivots, 0, b);
}

template <class T>
void Serial<T>::getri(Out factors, Pivots pivots) {
  // X A = I, since LAPACK's inverse is a left one.
  const Scratch<T> inverse(Cpu::local(), factors.rows, factors.rows);
  fill(Part::all, 0, 1, inverse);
  getrs(Op::transpose, factors, pivots, inverse.transpose());
  copy(inverse, factors);
}

template <class T>
void Serial<T>::laswp(Direction direction, Pivots pivots, Index offset, Out a) {
  if (a.cols > 8) return blas::laswp<T>(Cpu::local(), direction, pivots, offset, a);
  for (Index step = 0; step < pivots.rows; ++step) {
    const Index i = direction == Direction::forward ? step : pivots.rows - 1 - step;
    tiny::swap_rows<T>(a, i, pivots.data[i] - 1 - offset);
  }
}

template <class T>
void Serial<T>::geqrf(Out a, Out tau) {
  const Index done = fits(12, a) ? tiny::run([&] { return tiny::geqrf<T>(a, tau.data); }) : 0;
  if (done == tau.rows) return;
  Cpu& cpu = Cpu::local();
  algorithms::as_plain(cpu, a.block(done, done, a.rows - done, a.cols - done), [&](View<T> plain) {
    blas::geqrf<T>(cpu, plain, tau.block(done, 0, tau.rows - done, 1));
  });
}

template <class T>
void Serial<T>::unmqr(Side side, bool adjoint, In v, In tau, Out c) {
  // C Q = (Q^H C^H)^H
  if (side == Side::right) return unmqr(Side::left, !adjoint, v, tau, c.adjoint());
  for (Index step = 0; step < tau.rows; ++step) {
    const Index k = adjoint ? step : tau.rows - 1 - step;
    reflect(adjoint ? blas::conjugate(tau.data[k]) : tau.data[k], v, k, c, 0);
  }
}

template <class T>
void Serial<T>::ungqr(Out a, In tau) {
  const View<const T> v = a;
  const tiny::Entries<T> q = a;
  for (Index k = a.cols - 1; k >= 0; --k) {
    // The later columns get this reflector, and column k becomes its first.
    const bool given = k < tau.rows;
    if (given) reflect(tau.data[k], v, k, a, k + 1);
    for (Index i = 0; i < a.rows; ++i) q.set(i, k, given && i > k ? -tau.data[k] * q(i, k) : T(0));
    q.set(k, k, given ? T(1) - tau.data[k] : T(1));
  }
}

#define INSTANTIATE(T) template struct Serial<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::lapack
