#pragma once

// Kernels on host memory, which are serial unless their `Cpu` has a team. blas/cuda/cuda.hpp has
// the same signatures.
//
// No operand is empty. Unless a kernel says otherwise, the view that it writes is neither
// transposed nor conjugated, and the views that it reads may be either or both. `uplo` names a
// triangle of the view as seen; the other triangle is neither read nor written.

#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "blas/functors.hpp"
#include "blas/scratch.hpp"
#include "blas/view.hpp"

namespace tesela::blas {

/// The vector instructions that kernels use. Each level includes those before it.
enum class Level : char { baseline, avx2, avx512 };

class Team;

/// One thread's kernel state.
class Cpu {
public:
  /// Throws if this processor lacks `level`.
  explicit Cpu(Level level = highest_level());

  static Level highest_level();
  /// The calling thread's.
  static Cpu& local();
  /// Names the kernels chosen for this processor.
  static std::string kernels();

  [[nodiscard]] Level level() const { return level_; }
  ScratchStack& scratch() { return scratch_; }
  [[nodiscard]] Team* team() const { return team_; }

private:
  friend class WithTeam;

  Level level_;
  ScratchStack scratch_;
  Team* team_ = nullptr;
};

template <class Functor, class... Parameters>
std::tuple<Parameters...> parameters_of(void (Functor::*)(Index, Index, Parameters...) const);
/// What a functor takes after (i, j).
template <class Functor>
using Arguments = decltype(parameters_of(&Functor::operator()));

/// `arguments` points to the functor's `Arguments`.
void run_functor(Cpu& cpu, std::size_t functor, Index rows, Index cols, const void* arguments);

/// Calls a functor of blas/functors.hpp for each (i, j) below (rows, cols), in any order.
template <class Functor>
void for_each(Cpu& cpu, Index rows, Index cols, const auto&... arguments) {
  const Arguments<Functor> converted(arguments...);
  run_functor(cpu, functor_index<Functor>, rows, cols, &converted);
}

/// B = A, also for `Index`
template <class T>
void copy(Cpu& cpu, ConstView<T> a, View<T> b);

/// C = alpha A B + beta C. With beta 0, C is not read.
template <class T>
void gemm(Cpu& cpu, std::type_identity_t<T> alpha, ConstView<T> a, ConstView<T> b,
          std::type_identity_t<T> beta, View<T> c);

/// C = alpha A A^H + beta C with real alpha and beta and a real diagonal, or alpha A A^T + beta C
template <class T>
void rank_k(Cpu& cpu, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
            std::type_identity_t<T> beta, View<T> c);

/// C = alpha A B + (alpha A B)^H + beta C with real beta and a real diagonal, or the same with ^T
template <class T>
void rank_2k(Cpu& cpu, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
             ConstView<T> b, std::type_identity_t<T> beta, View<T> c);

/// B = alpha A^-1 B or alpha B A^-1
template <class T>
void trsm(Cpu& cpu, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha, ConstView<T> a,
          View<T> b);

/// B = alpha A B or alpha B A, for triangular A
template <class T>
void trmm(Cpu& cpu, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha, ConstView<T> a,
          View<T> b);

/// Cholesky factorization. Returns 0, or the first pivot, from 1, that is not positive or is NaN.
template <class T>
Index potrf(Cpu& cpu, Uplo uplo, View<T> a);

/// LU factorization of any shape under 2^31 rows, with LAPACK's partial pivoting. `pivots` is a
/// column of min(rows, cols) row numbers of `a`, from 1. Returns 0, or the first pivot, from 1,
/// that is zero; the factorization is completed either way.
template <class T>
Index getrf(Cpu& cpu, View<T> a, View<Index> pivots);

/// A + S = L U for a square A, without pivoting. The diagonal S has the sign of each pivot's real
/// part.
template <class T>
void getrf_signed(Cpu& cpu, View<T> a);

/// QR factorization of any shape, with LAPACK's reflectors. `tau` is a column of min(rows, cols).
template <class T>
void geqrf(Cpu& cpu, View<T> a, View<T> tau);

/// For each i in turn, swaps rows i and `pivots(i, 0) - 1 - offset`. `a` may be transposed.
template <class T>
void laswp(Cpu& cpu, Direction direction, ConstView<Index> pivots, Index offset, View<T> a);

/// Combines each entry of the column `norms` with the magnitudes in that row of `a`.
template <class T>
void row_norms(Cpu& cpu, Reduction reduction, ConstView<T> a, View<double> norms);

/// The entries of a view, by column, for the host to decide on.
template <class T>
std::vector<T> entries(Cpu& cpu, ConstView<T> a) {
  std::vector<T> found(static_cast<std::size_t>(a.rows * a.cols));
  copy<T>(cpu, a, {found.data(), a.rows, a.cols, a.rows});
  return found;
}

}  // namespace tesela::blas
