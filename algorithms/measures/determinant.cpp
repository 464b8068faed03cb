#include <tesela/measures.hpp>

#include <cmath>

#include "algorithms/elementwise/elementwise.hpp"
#include "algorithms/measures/measures.hpp"
#include "algorithms/narrow.hpp"

namespace tesela {

using namespace algorithms;

template <class T>
std::vector<T> algorithms::diagonal_of(const char* routine, Uplo uplo, const Input<T>& a) {
  require_square(routine, a);
  std::vector<T> diagonal(static_cast<std::size_t>(a.rows()));
  run<T>(
      {routine, 0, a.rows()},
      [](Call& call, const auto& lower, const auto& row) {
        for (const Range k : call.panels(lower))
          call.submit<CopyDiagonal<T>>(lower(k, k), row.with_cols(k));
      },
      transposed_to_lower(uplo, a), row_over(diagonal))
      .wait();
  return diagonal;
}

void algorithms::copy_pivots(const char* routine, const Input<Index>& from, const Matrix<Index>& to,
                             Index count) {
  run<double>(
      {routine, 0, count},
      [](Call& call, const auto& source, const auto& target) {
        call.submit<runtime::Copy<Index>>(source, target);
      },
      as_row(routine, from, count), as_row(routine, to, count))
      .wait();
}

namespace {

template <class T>
LogDeterminant<T> log_product(const std::vector<T>& factors) {
  double log_magnitude = 0;
  std::complex<double> sign = 1;
  for (const std::complex<double> factor : factors) {
    const double magnitude = std::abs(factor);
    log_magnitude += std::log(magnitude);
    sign *= magnitude == 0 ? 0 : factor / magnitude;
  }
  return {log_magnitude, narrow<T>(sign)};
}

}  // namespace

template <Scalar T>
double Measures<T>::log_determinant(Uplo uplo, const Input<T>& factor) {
  return runtime::together(runtime::grid_of(factor), [&] {
    return 2 * log_product(diagonal_of<T>("log_determinant", uplo, factor)).log_magnitude;
  });
}

template <Scalar T>
LogDeterminant<T> Measures<T>::log_determinant(const Input<T>& factors,
                                               const Input<Index>& pivots) {
  constexpr auto routine = "log_determinant";
  return runtime::together(runtime::grid_of(factors), [&] {
    LogDeterminant<T> result = log_product(diagonal_of<T>(routine, Uplo::lower, factors));
    const Matrix<Index> rows(factors.rows(), 1);
    copy_pivots(routine, pivots, rows, rows.rows());
    for (Index i = 0; i < rows.rows(); ++i) {
      if (rows(i, 0) != i + 1) result.sign = -result.sign;
    }
    return result;
  });
}

#define INSTANTIATE(T)                                                                    \
  template std::vector<T> algorithms::diagonal_of<T>(const char*, Uplo, const Input<T>&); \
  template double Measures<T>::log_determinant(Uplo, const Input<T>&);                    \
  template LogDeterminant<T> Measures<T>::log_determinant(const Input<T>&, const Input<Index>&);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
