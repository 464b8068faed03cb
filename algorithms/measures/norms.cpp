#include <tesela/measures.hpp>

#include <numeric>

#include "algorithms/blas3/blas3.hpp"
#include "algorithms/measures/measures.hpp"

namespace tesela {
namespace algorithms {
namespace {

/// Takes the rows of A into a column of norms, which start as zero if `fresh`.
template <class T>
struct RowNorms {
  static constexpr auto name = "norm";
  static constexpr Role role = Role::move;
  static double flops(Reduction /*reduction*/, In<T> a, bool /*fresh*/, InOut<double> /*norms*/) {
    return real_flops<T>(volume(a.rows, a.cols));
  }
  static void run(auto& device, Reduction reduction, View<const T> a, bool fresh,
                  View<double> norms) {
    if (fresh) Fill<double>::run(device, 0, 0, norms);
    blas::row_norms<T>(device, reduction, a, norms);
  }
};

/// The same for the largest magnitude in each column of A - B^H.
template <class T>
struct Asymmetry {
  static constexpr auto name = "asymmetry";
  static constexpr Role role = Role::move;
  static double flops(In<T> a, In<T> /*b*/, bool /*fresh*/, InOut<double> /*norms*/) {
    return real_flops<T>(2 * volume(a.rows, a.cols));
  }
  static void run(auto& device, In<T> a, In<T> b, bool fresh, View<double> norms) {
    const blas::Scratch<T> difference(device, a.rows, a.cols);
    blas::copy<T>(device, b.adjoint(), difference);
    Add<T>::run(device, Part::all, 1, a, -1, difference);
    RowNorms<T>::run(device, Reduction::max, difference.transpose(), fresh, norms);
  }
};

void finish_norms(Call& call, Reduction reduction, Partials<double>& partials,
                  const Tiled<double>& norms) {
  const Tiled<double> total =
      partials.total([&](const Tiled<double>& from, const Tiled<double>& into) {
        call.submit<RowNorms<double>>(reduction, from, false, into);
      });
  call.submit<runtime::Copy<double>>(total, norms);
}

/// The norms of the rows of some blocks that stand side by side.
template <class T>
void reduce_rows(Call& call, Reduction reduction, const std::vector<Tiled<T>>& blocks,
                 const Tiled<double>& norms) {
  const runtime::Plan& plan = call.plan();
  Partials<double> partials(call, norms.rows(), 1);
  for (const Tiled<T>& block : blocks) {
    for (const Range j : plan.cut(block.col_edge(), {}, plan.depth())) {
      const auto [partial, is_first] = partials.next(block.with_cols(j));
      call.submit<RowNorms<T>>(reduction, block.with_cols(j), is_first, partial);
    }
  }
  finish_norms(call, reduction, partials, norms);
}

template <class T>
void general_row_norms(Call& call, Reduction reduction, const Tiled<T>& a,
                       const Tiled<double>& norms) {
  if (a.empty()) return;
  for (const Range i : call.plan().cut(
           a.row_edge(), {}, call.plan().strip(a.rows(), runtime::entry_depth * a.cols()))) {
    reduce_rows<T>(call, reduction, {a.with_rows(i)}, norms.with_rows(i));
  }
}

/// For what the lower triangle of A stands for, or for its transpose.
template <class T>
void structured_row_norms(Call& call, Reduction reduction, Structure structure, bool transposed,
                          const Tiled<T>& a, const Tiled<double>& norms) {
  const bool mirrored = structure == Structure::symmetric || structure == Structure::hermitian;
  for (const Range k : call.steps(a)) {
    const Tiled<T> diagonal = expanded(call, structure, a(k, k));
    const Range left{0, mirrored || !transposed ? k.begin : 0};
    const Range right{k.end, mirrored || transposed ? a.rows() : k.end};
    reduce_rows<T>(
        call, reduction,
        {a(k, left), transposed ? diagonal.transpose() : diagonal, a(right, k).transpose()},
        norms.with_rows(k));
  }
}

template <class T>
std::vector<double> triangle_row_norms(const char* routine, Reduction reduction,
                                       Structure structure, Uplo uplo, const Input<T>& a) {
  require_square(routine, a);
  std::vector<double> norms(static_cast<std::size_t>(a.rows()));
  run<T>(
      spreading({routine, 0, a.rows()}),
      [&](Call& call, const auto& lower, const auto& result) {
        structured_row_norms(call, reduction, structure, uplo == Uplo::upper, lower,
                             result.transpose());
      },
      transposed_to_lower(uplo, a), row_over(norms))
      .wait();
  return norms;
}

/// Any norm is a norm of the norms of the rows, or of the columns. Where either will do, it is
/// the one that runs along memory.
template <class T>
double norm_of(Norm norm, const Input<T>& a, const auto& of_rows) {
  const bool by_columns = norm == Norm::one || (norm != Norm::infinity && !a.layout().transposed);
  const Reduction inner = norm == Norm::max         ? Reduction::max
                          : norm == Norm::frobenius ? Reduction::root_of_squares
                                                    : Reduction::sum;
  return runtime::together(runtime::grid_of(a), [&] {
    return reduce(inner == Reduction::sum ? Reduction::max : inner,
                  of_rows(inner, by_columns ? a.transpose() : a, by_columns));
  });
}

template <class T>
double norm_of_triangle(const char* routine, Norm norm, Structure structure, Uplo uplo,
                        const Input<T>& a) {
  return norm_of<T>(norm, a, [&](Reduction reduction, const Input<T>& view, bool transposed) {
    return triangle_row_norms<T>(routine, reduction, structure, transposed ? opposite(uplo) : uplo,
                                 view);
  });
}

}  // namespace

double reduce(Reduction reduction, const std::vector<double>& norms) {
  return std::accumulate(norms.begin(), norms.end(), 0.0, [&](double total, double next) {
    return blas::combine(reduction, total, next);
  });
}

template <class T>
std::vector<double> row_norms(const char* routine, Reduction reduction, const Input<T>& a) {
  std::vector<double> norms(static_cast<std::size_t>(a.rows()));
  // Tiled as it is stored, so that a call in flight can share its tiles.
  const bool flip = a.layout().transposed;
  run<T>(
      spreading({routine, 0, std::max(a.rows(), a.cols())}),
      [&](Call& call, const auto& stored, const auto& result) {
        general_row_norms(call, reduction, flip ? stored.transpose() : stored, result.transpose());
      },
      flip ? a.transpose() : a, row_over(norms))
      .wait();
  return norms;
}

template <class T>
double asymmetry(const Input<T>& a) {
  std::vector<double> norms(static_cast<std::size_t>(a.rows()));
  const auto body = [](Call& call, const Tiled<T>& matrix, const Tiled<double>& result) {
    const std::vector<Range> steps = call.steps(matrix);
    for (const Range j : steps) {
      Partials<double> partials(call, j.size(), 1);
      for (const Range panel : call.panels(matrix)) {
        const Range i = panel & Range{j.begin, matrix.rows()};
        if (i.empty()) continue;
        const auto [partial, is_first] = partials.next(matrix(i, j));
        call.submit<Asymmetry<T>>(matrix(i, j), matrix(j, i), is_first, partial);
      }
      finish_norms(call, Reduction::max, partials, result.with_cols(j).transpose());
    }
  };
  run<T>({"solve", 0, a.rows()}, body, a, row_over(norms)).wait();
  return reduce(Reduction::max, norms);
}

}  // namespace algorithms

using namespace algorithms;

template <Scalar T>
double Measures<T>::lange(Norm norm, const Input<T>& a) {
  return norm_of<T>(norm, a, [](Reduction reduction, const Input<T>& view, bool /*transposed*/) {
    return row_norms<T>("lange", reduction, view);
  });
}

template <Scalar T>
double Measures<T>::lanhe(Norm norm, Uplo uplo, const Input<T>& a) {
  return norm_of_triangle<T>("lanhe", norm, Structure::hermitian, uplo, a);
}

template <Scalar T>
double Measures<T>::lantr(Norm norm, Uplo uplo, Diag diag, const Input<T>& a) {
  return norm_of_triangle<T>("lantr", norm, blas::structure_of(diag), uplo, a);
}

#define INSTANTIATE(T)                                                                            \
  template std::vector<double> algorithms::row_norms<T>(const char*, Reduction, const Input<T>&); \
  template decltype(asymmetry<T>) algorithms::asymmetry<T>;                                       \
  template double Measures<T>::lange(Norm, const Input<T>&);                                      \
  template double Measures<T>::lanhe(Norm, Uplo, const Input<T>&);                                \
  template double Measures<T>::lantr(Norm, Uplo, Diag, const Input<T>&);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
