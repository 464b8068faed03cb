#include "tests/support/interfaces.hpp"

#include <tesela/tesela.h>

#include "interfaces/c/types.hpp"

namespace tesela::test {
namespace {

template <class T>
constexpr bool is_double = std::is_same_v<Real<T>, double>;

template <class T>
Index followed(Future call, const Matrix<T>& result) {
  async::copy(result, result.similar(result.rows(), result.cols())).wait();
  return call.wait();
}

template <class T>
tesela_matrix in_c(const Matrix<T>& a) {
  constexpr char type = c::type_letter<std::remove_const_t<T>>;
  return a.layout().device == Layout::host
             ? tesela_on_host(type, corner(a), a.rows(), a.cols(), a.ld())
             : tesela_on_device(type, corner(a), a.rows(), a.cols(), a.ld(), a.layout().stream);
}

template <class Option>
requires std::is_enum_v<Option>
char in_c(Option option) { return static_cast<char>(option); }

tesela_scalar in_c(std::complex<double> x) { return {x.real(), x.imag()}; }

std::vector<Index> first_of(const Indices& indices, Index count) {
  std::vector<Index> copy(static_cast<std::size_t>(count));
  for (Index k = 0; k < count; ++k) copy[k] = indices[k];
  return copy;
}

void require_success(tesela_status status) {
  if (status != TESELA_SUCCESS) throw Error(tesela_last_error());
}

/// Calls a routine whose last argument is `info`, with which the status must agree.
Index with_info(auto routine, const auto&... arguments) {
  int64_t info = 0;
  const tesela_status status = routine(arguments..., &info);
  if (status != (info == 0 ? TESELA_SUCCESS : TESELA_SINGULAR)) throw Error(tesela_last_error());
  return info;
}

}  // namespace

template <class T>
Interface<T> blocking_cpp() {
  using In = Interface<T>::In;
  using Out = Interface<T>::Out;
  using Pivots = Interface<T>::Pivots;
  Interface<T> made{"C++", true};
  made.gemm = [](T alpha, In a, In b, T beta, Out c) { gemm(alpha, a, b, beta, c); };
  made.trsm = [](Uplo uplo, T alpha, In a, Out b) {
    trsm(Side::left, uplo, Diag::non_unit, alpha, a, b);
  };
  made.potrf = [](Uplo uplo, Out a) { return potrf(uplo, a); };
  made.posv = [](Uplo uplo, Out a, Out b) { return posv(uplo, a, b); };
  made.getrf = [](Out a, Pivots pivots) { return getrf(a, pivots); };
  made.gesv = [](Out a, Pivots pivots, Out b) { return gesv(a, pivots, b); };
  made.geqrf = [](Out a, Out tau) { geqrf(a, tau); };
  made.gels = [](Out a, Out b) { return gels(a, b); };
  made.lange = [](Norm norm, In a) { return lange(norm, a); };
  if constexpr (is_double<T>) {
    made.refined_posv = [](Uplo uplo, Out a, In b, Out x) {
      return refined_posv<T>(uplo, a, b, x).info;
    };
    made.refined_gesv = [](Out a, Pivots pivots, In b, Out x) {
      return refined_gesv<T>(a, pivots, b, x).info;
    };
  }
  made.solve = [](In a, In b, Out x) { copy(solve(a, b).x, x); };
  made.cg = [](const SparseMatrix<Real<T>>& a, const Real<T>* b, Real<T>* x, double tolerance) {
    return cg(a, {b, b + a.rows}, {x, x + a.rows}, {.tolerance = tolerance}).converged();
  };
  return made;
}

template <class T>
Interface<T> asynchronous_cpp() {
  using In = Interface<T>::In;
  using Out = Interface<T>::Out;
  using Pivots = Interface<T>::Pivots;
  Interface<T> made{"asynchronous C++", true};
  made.gemm = [](T alpha, In a, In b, T beta, Out c) {
    followed(async::gemm(alpha, a, b, beta, c), c);
  };
  made.trsm = [](Uplo uplo, T alpha, In a, Out b) {
    followed(async::trsm(Side::left, uplo, Diag::non_unit, alpha, a, b), b);
  };
  made.potrf = [](Uplo uplo, Out a) { return followed(async::potrf(uplo, a), a); };
  made.posv = [](Uplo uplo, Out a, Out b) {
    Future factored = async::potrf(uplo, a);
    async::potrs(uplo, a, b).wait();
    return factored.wait();
  };
  made.getrf = [](Out a, Pivots pivots) { return followed(async::getrf(a, pivots), a); };
  made.gesv = [](Out a, Pivots pivots, Out b) {
    Future factored = async::getrf(a, pivots);
    async::getrs(Op::none, a, pivots, b).wait();
    return factored.wait();
  };
  made.geqrf = [](Out a, Out tau) { followed(async::geqrf(a, tau), a); };
  made.gels = [](Out a, Out b) { return followed(async::gels(a, b), b); };
  return made;
}

template <class T>
Interface<T> c_api() {
  using In = Interface<T>::In;
  using Out = Interface<T>::Out;
  using Pivots = Interface<T>::Pivots;
  Interface<T> made{"C", true};
  made.gemm = [](T alpha, In a, In b, T beta, Out c) {
    require_success(tesela_gemm(in_c(alpha), in_c(a), in_c(b), in_c(beta), in_c(c)));
  };
  made.trsm = [](Uplo uplo, T alpha, In a, Out b) {
    require_success(tesela_trsm('L', in_c(uplo), 'N', in_c(alpha), in_c(a), in_c(b)));
  };
  made.potrf = [](Uplo uplo, Out a) { return with_info(tesela_potrf, in_c(uplo), in_c(a)); };
  made.posv = [](Uplo uplo, Out a, Out b) {
    return with_info(tesela_posv, in_c(uplo), in_c(a), in_c(b));
  };
  made.getrf = [](Out a, Pivots pivots) { return with_info(tesela_getrf, in_c(a), in_c(pivots)); };
  made.gesv = [](Out a, Pivots pivots, Out b) {
    return with_info(tesela_gesv, in_c(a), in_c(pivots), in_c(b));
  };
  made.geqrf = [](Out a, Out tau) { require_success(tesela_geqrf(in_c(a), in_c(tau))); };
  made.gels = [](Out a, Out b) { return with_info(tesela_gels, in_c(a), in_c(b)); };
  made.lange = [](Norm norm, In a) {
    double found = -1;
    require_success(tesela_lange(in_c(norm), in_c(a), &found));
    return found;
  };
  if constexpr (is_double<T>) {
    made.refined_posv = [](Uplo uplo, Out a, In b, Out x) {
      return with_info(tesela_refined_posv, in_c(uplo), in_c(a), in_c(b), in_c(x), nullptr);
    };
    made.refined_gesv = [](Out a, Pivots pivots, In b, Out x) {
      return with_info(tesela_refined_gesv, in_c(a), in_c(pivots), in_c(b), in_c(x), nullptr);
    };
  }
  made.solve = [](In a, In b, Out x) {
    require_success(tesela_solve(in_c(a), in_c(b), in_c(x), nullptr));
  };
  made.cg = [](const SparseMatrix<Real<T>>& a, const Real<T>* b, Real<T>* x, double tolerance) {
    const std::vector<Index> starts = first_of(a.starts, a.rows + 1);
    const std::vector<Index> columns = first_of(a.columns, starts.back());
    tesela_cg_options options{};
    options.tolerance = tolerance;
    return tesela_cg({a.rows, starts.data(), columns.data(), a.values, c::type_letter<Real<T>>,
                      TESELA_INT64, TESELA_INT64},
                     b, x, &options, nullptr) == TESELA_SUCCESS;
  };
  return made;
}

#define INSTANTIATE(T)                      \
  template Interface<T> blocking_cpp();     \
  template Interface<T> asynchronous_cpp(); \
  template Interface<T> c_api();
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::test
