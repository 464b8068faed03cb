// Norms. As in LAPACK, they check no argument of a column-major call.

#include "interfaces/lapack/norms.hpp"

#include <functional>
#include <numeric>
#include <span>

#include "blas/functors/reductions.hpp"
#include "interfaces/lapack/exports.hpp"
#include "interfaces/lapack/workspace.hpp"

namespace tesela::lapack {
namespace {

/// A matrix as its stored entries imply it.
template <class T>
struct Implied {
  View<const T> stored;
  Part part = Part::all;
  Diag diag = Diag::non_unit;
  bool hermitian = false;

  /// Calls `take(i, magnitude)` for the stored entries of column j, or for its unit diagonal.
  void walk_down(Index j, const auto& take) const {
    const T* const entries = stored.data + j * stored.ld;
    const Index first = part == Part::lower ? j + 1 : 0;
    const Index end = part == Part::upper ? std::min(j, stored.rows) : stored.rows;
    for (Index i = first; i < end; ++i) take(i, blas::magnitude<blas::Number<T>>(entries[i]));
    if (part == Part::all || j >= stored.rows) return;
    if (diag == Diag::unit) return take(j, 1.0);
    take(j, blas::magnitude<blas::Number<T>>(hermitian ? std::real(entries[j]) : entries[j]));
  }
};

double larger(double a, double b) { return blas::combine(blas::Reduction::max, a, b); }

/// The largest sum of magnitudes in a column, or in a row.
template <class T>
double largest_sum(bool of_columns, const Implied<T>& a) {
  double largest = 0;
  if (of_columns && !a.hermitian) {
    for (Index j = 0; j < a.stored.cols; ++j) {
      double sum = 0;
      a.walk_down(j, [&](Index /*i*/, double x) { sum += x; });
      largest = larger(largest, sum);
    }
    return largest;
  }
  const Workspace<double> space(a.stored.rows, 1);
  const std::span sums(space.view().data, a.stored.rows);
  std::ranges::fill(sums, 0);
  for (Index j = 0; j < a.stored.cols; ++j) {
    double mirrored = 0;
    a.walk_down(j, [&](Index i, double x) {
      sums[i] += x;
      if (i != j) mirrored += x;
    });
    if (a.hermitian) sums[j] += mirrored;
  }
  return std::accumulate(sums.begin(), sums.end(), largest, larger);
}

template <class T>
double serial_norm(Norm norm, const Implied<T>& a) {
  if (a.stored.transposed) {
    const Norm flipped = norm == Norm::one        ? Norm::infinity
                         : norm == Norm::infinity ? Norm::one
                                                  : norm;
    return serial_norm<T>(flipped,
                          {a.stored.stored(), blas::transposed(a.part), a.diag, a.hermitian});
  }
  if (norm == Norm::one || norm == Norm::infinity) return largest_sum(norm == Norm::one, a);
  double largest = 0;
  const auto squares_over = [&](const auto& scaled) {
    double squares = 0;
    for (Index j = 0; j < a.stored.cols; ++j) {
      a.walk_down(j, [&](Index i, double x) {
        largest = std::max(largest, x);
        squares += (a.hermitian && i != j ? 2 : 1) * scaled(x) * scaled(x);
      });
    }
    return squares;
  };
  const double squares = squares_over(std::identity());
  if (std::isnan(squares)) return squares;
  if (norm == Norm::max || largest == 0 || std::isinf(largest)) return largest;
  if (largest > 1e-130 && largest < 1e130) return std::sqrt(squares);
  // Squares may have overflowed or been lost.
  return largest * std::sqrt(squares_over([&](double x) { return x / largest; }));
}

/// `options` are those that `entry` takes between the norm and the matrix.
template <class T>
double norm_of(Norm norm, const Implied<T>& a, auto entry, auto... options) {
  const View<const T> array = a.stored.stored();
  if (array.rows <= 0 || array.cols <= 0) return 0;
  // libtesela takes no trapezoid, nor a column that is longer than its leading dimension.
  const bool suits = array.ld >= array.rows && (a.part == Part::all || array.rows == array.cols);
  double result = 0;
  if (suits && offload_if_large<T>(volume(cost_of_entry, array.rows, array.cols), entry, norm,
                                   options..., a.stored, &result)) {
    return result;
  }
  return serial_norm(norm, a);
}

template <class T>
Implied<T> measured(const Caller& caller, int position, const T* a, Int m, Int n, Int lda,
                    Part part = Part::all, Diag diag = Diag::non_unit) {
  require(position + 1, caller.layout == column_major || lda >= n);
  const Implied<T> implied{caller.view(a, m, n, lda), part, diag};
  caller.refuse_nan(position, implied.stored, part, diag);
  return implied;
}

template <class T>
Real<T> lange(const Caller& caller, Norm norm, Int m, Int n, const T* a, Int lda, void* /*work*/) {
  return static_cast<Real<T>>(general_norm(norm, measured(caller, 4, a, m, n, lda).stored));
}

template <class T>
Real<T> lanhe(const Caller& caller, Norm norm, Uplo uplo, Int n, const T* a, Int lda,
              void* /*work*/) {
  if (uplo != Uplo::upper) uplo = Uplo::lower;
  Implied<T> matrix = measured(caller, 4, a, n, n, lda, part_of(uplo));
  matrix.hermitian = true;
  return static_cast<Real<T>>(norm_of(norm, matrix, TESELA_ENTRY(lanhe), uplo));
}

template <class T>
Real<T> lantr(const Caller& caller, Norm norm, Uplo uplo, Diag diag, Int m, Int n, const T* a,
              Int lda, void* /*work*/) {
  if (uplo != Uplo::upper) uplo = Uplo::lower;
  if (diag != Diag::unit) diag = Diag::non_unit;
  const Implied<T> matrix = measured(caller, 6, a, m, n, lda, part_of(uplo), diag);
  return static_cast<Real<T>>(norm_of(norm, matrix, TESELA_ENTRY(lantr), uplo, diag));
}

}  // namespace

template <class T>
double general_norm(Norm norm, const View<const T>& a) {
  return norm_of<T>(norm, {a}, TESELA_ENTRY(lange));
}

template <class T>
double norm_on_this_thread(Norm norm, const View<const T>& a, Part part, Diag diag) {
  return serial_norm<T>(norm, {a, part, diag});
}

#define INSTANTIATE(T)                                      \
  template double general_norm(Norm, const View<const T>&); \
  template double norm_on_this_thread(Norm, const View<const T>&, Part, Diag);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

TESELA_ALL(TESELA_LAPACK_AUXILIARY, lange, 6, 5)
TESELA_REAL(TESELA_LAPACK_AUXILIARY, lansy, lanhe, 6, 5)
TESELA_COMPLEX(TESELA_LAPACK_AUXILIARY, lanhe, lanhe, 6, 5)
TESELA_ALL(TESELA_LAPACK_AUXILIARY, lantr, 8, 7)

}  // namespace tesela::lapack
