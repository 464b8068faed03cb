#include <tesela/tesela.hpp>

#include "interfaces/c/status.hpp"

using namespace tesela;
using namespace tesela::c;

namespace {

tesela_status solve_by(Method method, tesela_matrix a, tesela_matrix b, tesela_matrix x,
                       tesela_report* report) {
  return run(a, [&]<class T>() {
    const Matrix<T> result = matrix<T>(x);
    const Solution<T> found = solve(matrix<T>(a), matrix<T>(b), method);
    if (report != nullptr) {
      const char letter = found.method == Method::cholesky ? 'C'
                          : found.method == Method::lu     ? 'L'
                                                           : 'Q';
      *report = {found.backward_error, found.condition, found.residual_norm, letter};
    }
    return async::copy(found.x, result);
  });
}

/// `solver` takes A, B and X, checks its other arguments, and returns the call to make.
tesela_status refine(tesela_matrix a, tesela_matrix b, tesela_matrix x, int* iterations,
                     int64_t* info, const auto& solver) {
  return run(a, info, [&]<class T>() -> Future {
    if constexpr (std::is_same_v<Real<T>, double>) {
      const Matrix<T> system = matrix<T>(a);
      const Matrix<T> given = matrix<T>(b);
      const Matrix<T> solution = matrix<T>(x);
      // These solvers wait, so what they throw may come after A has changed. Whatever leaves it
      // alone has to be found first.
      const Index n = system.rows();
      if (system.cols() != n || given.rows() != n || solution.rows() != n ||
          solution.cols() != given.cols())
        throw Error("A must be square, and B and X of one shape with its rows");
      settings();
      const auto call = solver(system, given, solution);
      try {
        const Refinement outcome = call();
        if (iterations != nullptr) *iterations = outcome.iterations;
        return Future(outcome.info);
      } catch (const Error& error) {
        throw std::runtime_error(error.what());
      }
    } else {
      throw Error("refinement needs matrices in double precision");
    }
  });
}

}  // namespace

const char* tesela_version() { return TESELA_VERSION; }

tesela_status tesela_stop() {
  return status_of([] {
    stop();
    return Future();
  });
}

tesela_status tesela_solve(tesela_matrix a, tesela_matrix b, tesela_matrix x,
                           tesela_report* report) {
  return solve_by(Method::automatic, a, b, x, report);
}

tesela_status tesela_least_squares(tesela_matrix a, tesela_matrix b, tesela_matrix x,
                                   tesela_report* report) {
  return solve_by(Method::qr, a, b, x, report);
}

tesela_status tesela_gemm(tesela_scalar alpha, tesela_matrix a, tesela_matrix b, tesela_scalar beta,
                          tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::gemm(scalar<T>(alpha), matrix<T>(a), matrix<T>(b), scalar<T>(beta), matrix<T>(c));
  });
}

tesela_status tesela_symm(char side, char uplo, tesela_scalar alpha, tesela_matrix a,
                          tesela_matrix b, tesela_scalar beta, tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::symm(side_named(side), uplo_named(uplo), scalar<T>(alpha), matrix<T>(a),
                       matrix<T>(b), scalar<T>(beta), matrix<T>(c));
  });
}

tesela_status tesela_hemm(char side, char uplo, tesela_scalar alpha, tesela_matrix a,
                          tesela_matrix b, tesela_scalar beta, tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::hemm(side_named(side), uplo_named(uplo), scalar<T>(alpha), matrix<T>(a),
                       matrix<T>(b), scalar<T>(beta), matrix<T>(c));
  });
}

tesela_status tesela_syrk(char uplo, tesela_scalar alpha, tesela_matrix a, tesela_scalar beta,
                          tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::syrk(uplo_named(uplo), scalar<T>(alpha), matrix<T>(a), scalar<T>(beta),
                       matrix<T>(c));
  });
}

tesela_status tesela_herk(char uplo, double alpha, tesela_matrix a, double beta, tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::herk(uplo_named(uplo), static_cast<Real<T>>(alpha), matrix<T>(a),
                       static_cast<Real<T>>(beta), matrix<T>(c));
  });
}

tesela_status tesela_syr2k(char uplo, tesela_scalar alpha, tesela_matrix a, tesela_matrix b,
                           tesela_scalar beta, tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::syr2k(uplo_named(uplo), scalar<T>(alpha), matrix<T>(a), matrix<T>(b),
                        scalar<T>(beta), matrix<T>(c));
  });
}

tesela_status tesela_her2k(char uplo, tesela_scalar alpha, tesela_matrix a, tesela_matrix b,
                           double beta, tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::her2k(uplo_named(uplo), scalar<T>(alpha), matrix<T>(a), matrix<T>(b),
                        static_cast<Real<T>>(beta), matrix<T>(c));
  });
}

tesela_status tesela_trmm(char side, char uplo, char diag, tesela_scalar alpha, tesela_matrix a,
                          tesela_matrix b) {
  return run(a, [&]<class T>() {
    return async::trmm(side_named(side), uplo_named(uplo), diag_named(diag), scalar<T>(alpha),
                       matrix<T>(a), matrix<T>(b));
  });
}

tesela_status tesela_trsm(char side, char uplo, char diag, tesela_scalar alpha, tesela_matrix a,
                          tesela_matrix b) {
  return run(a, [&]<class T>() {
    return async::trsm(side_named(side), uplo_named(uplo), diag_named(diag), scalar<T>(alpha),
                       matrix<T>(a), matrix<T>(b));
  });
}

tesela_status tesela_potrf(char uplo, tesela_matrix a, int64_t* info) {
  return run(a, info, [&]<class T>() { return async::potrf(uplo_named(uplo), matrix<T>(a)); });
}

tesela_status tesela_potrs(char uplo, tesela_matrix factor, tesela_matrix b) {
  return run(factor, [&]<class T>() {
    return async::potrs(uplo_named(uplo), matrix<T>(factor), matrix<T>(b));
  });
}

tesela_status tesela_posv(char uplo, tesela_matrix a, tesela_matrix b, int64_t* info) {
  return run(a, info,
             [&]<class T>() { return async::posv(uplo_named(uplo), matrix<T>(a), matrix<T>(b)); });
}

tesela_status tesela_potri(char uplo, tesela_matrix factor, int64_t* info) {
  return run(factor, info,
             [&]<class T>() { return async::potri(uplo_named(uplo), matrix<T>(factor)); });
}

tesela_status tesela_getrf(tesela_matrix a, tesela_matrix pivots, int64_t* info) {
  return run(a, info, [&]<class T>() { return async::getrf(matrix<T>(a), matrix<Index>(pivots)); });
}

tesela_status tesela_getrs(char op, tesela_matrix factors, tesela_matrix pivots, tesela_matrix b) {
  return run(factors, [&]<class T>() {
    return async::getrs(op_named(op), matrix<T>(factors), matrix<Index>(pivots), matrix<T>(b));
  });
}

tesela_status tesela_gesv(tesela_matrix a, tesela_matrix pivots, tesela_matrix b, int64_t* info) {
  return run(a, info, [&]<class T>() {
    return async::gesv(matrix<T>(a), matrix<Index>(pivots), matrix<T>(b));
  });
}

tesela_status tesela_getri(tesela_matrix factors, tesela_matrix pivots, int64_t* info) {
  return run(factors, info,
             [&]<class T>() { return async::getri(matrix<T>(factors), matrix<Index>(pivots)); });
}

tesela_status tesela_laswp(char direction, tesela_matrix pivots, tesela_matrix a) {
  return run(a, [&]<class T>() {
    return async::laswp(direction_named(direction), matrix<Index>(pivots), matrix<T>(a));
  });
}

tesela_status tesela_refined_posv(char uplo, tesela_matrix a, tesela_matrix b, tesela_matrix x,
                                  int* iterations, int64_t* info) {
  return refine(a, b, x, iterations, info,
                [&](const auto& system, const auto& given, const auto& solution) {
                  return [&, triangle = uplo_named(uplo)] {
                    return refined_posv(triangle, system, given, solution);
                  };
                });
}

tesela_status tesela_refined_gesv(tesela_matrix a, tesela_matrix pivots, tesela_matrix b,
                                  tesela_matrix x, int* iterations, int64_t* info) {
  return refine(a, b, x, iterations, info,
                [&](const auto& system, const auto& given, const auto& solution) {
                  const Matrix<Index> swaps = matrix<Index>(pivots);
                  if (swaps.rows() < system.rows() || swaps.cols() != 1)
                    throw Error("pivots must be a column with an entry for each row");
                  return [&, swaps] { return refined_gesv(system, swaps, given, solution); };
                });
}

tesela_status tesela_geqrf(tesela_matrix a, tesela_matrix tau) {
  return run(a, [&]<class T>() { return async::geqrf(matrix<T>(a), matrix<T>(tau)); });
}

tesela_status tesela_gelqf(tesela_matrix a, tesela_matrix tau) {
  return run(a, [&]<class T>() { return async::gelqf(matrix<T>(a), matrix<T>(tau)); });
}

tesela_status tesela_unmqr(char side, char op, tesela_matrix a, tesela_matrix tau,
                           tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::unmqr(side_named(side), op_named(op), matrix<T>(a), matrix<T>(tau), matrix<T>(c));
  });
}

tesela_status tesela_unmlq(char side, char op, tesela_matrix a, tesela_matrix tau,
                           tesela_matrix c) {
  return run(a, [&]<class T>() {
    return async::unmlq(side_named(side), op_named(op), matrix<T>(a), matrix<T>(tau), matrix<T>(c));
  });
}

tesela_status tesela_ungqr(tesela_matrix a, tesela_matrix tau) {
  return run(a, [&]<class T>() { return async::ungqr(matrix<T>(a), matrix<T>(tau)); });
}

tesela_status tesela_unglq(tesela_matrix a, tesela_matrix tau) {
  return run(a, [&]<class T>() { return async::unglq(matrix<T>(a), matrix<T>(tau)); });
}

tesela_status tesela_gels(tesela_matrix a, tesela_matrix b, int64_t* info) {
  return run(a, info, [&]<class T>() { return async::gels(matrix<T>(a), matrix<T>(b)); });
}

tesela_status tesela_trtri(char uplo, char diag, tesela_matrix a, int64_t* info) {
  return run(a, info, [&]<class T>() {
    return async::trtri(uplo_named(uplo), diag_named(diag), matrix<T>(a));
  });
}

tesela_status tesela_trtrs(char uplo, char diag, tesela_matrix a, tesela_matrix b, int64_t* info) {
  return run(a, info, [&]<class T>() {
    return async::trtrs(uplo_named(uplo), diag_named(diag), matrix<T>(a), matrix<T>(b));
  });
}

tesela_status tesela_lauum(char uplo, tesela_matrix a) {
  return run(a, [&]<class T>() { return async::lauum(uplo_named(uplo), matrix<T>(a)); });
}

tesela_status tesela_lange(char norm, tesela_matrix a, double* result) {
  return measure(a, result, [&](const auto& view) { return lange(norm_named(norm), view); });
}

tesela_status tesela_lanhe(char norm, char uplo, tesela_matrix a, double* result) {
  return measure(a, result,
                 [&](const auto& view) { return lanhe(norm_named(norm), uplo_named(uplo), view); });
}

tesela_status tesela_lantr(char norm, char uplo, char diag, tesela_matrix a, double* result) {
  return measure(a, result, [&](const auto& view) {
    return lantr(norm_named(norm), uplo_named(uplo), diag_named(diag), view);
  });
}

tesela_status tesela_gecon(char norm, tesela_matrix factors, double norm_of_a, double* result) {
  return measure(factors, result,
                 [&](const auto& view) { return gecon(norm_named(norm), view, norm_of_a); });
}

tesela_status tesela_pocon(char uplo, tesela_matrix factor, double norm_of_a, double* result) {
  return measure(factor, result,
                 [&](const auto& view) { return pocon(uplo_named(uplo), view, norm_of_a); });
}

tesela_status tesela_trcon(char norm, char uplo, char diag, tesela_matrix a, double* result) {
  return measure(a, result, [&](const auto& view) {
    return trcon(norm_named(norm), uplo_named(uplo), diag_named(diag), view);
  });
}

tesela_status tesela_copy(tesela_matrix a, tesela_matrix b) {
  return run(a, [&]<class T>() { return async::copy(matrix<T>(a), matrix<T>(b)); });
}

tesela_status tesela_scale(tesela_scalar alpha, tesela_matrix a) {
  return run(a, [&]<class T>() { return async::scale(scalar<T>(alpha), matrix<T>(a)); });
}

tesela_status tesela_add(tesela_scalar alpha, tesela_matrix a, tesela_scalar beta,
                         tesela_matrix b) {
  return run(a, [&]<class T>() {
    return async::add(scalar<T>(alpha), matrix<T>(a), scalar<T>(beta), matrix<T>(b));
  });
}

tesela_status tesela_laset(tesela_scalar off_diagonal, tesela_scalar diagonal, tesela_matrix a) {
  return run(a, [&]<class T>() {
    return async::laset(scalar<T>(off_diagonal), scalar<T>(diagonal), matrix<T>(a));
  });
}
