// The drop-in library as an `Interface`.

#include <algorithm>

#include "tests/support/by_address.hpp"
#include "tests/support/interfaces.hpp"

#define DECLARE(name)                                                     \
  extern "C" void s##name##_(), d##name##_(), c##name##_(), z##name##_(); \
  constexpr tesela::test::Fortran x##name{{s##name##_, d##name##_, c##name##_, z##name##_}};

namespace tesela::test {

DECLARE(gemm)
DECLARE(trsm)
DECLARE(potrf)
DECLARE(posv)
DECLARE(getrf)
DECLARE(gesv)
DECLARE(geqrf)
DECLARE(gels)
DECLARE(lange)

extern "C" void dsposv_(), zcposv_(), dsgesv_(), zcgesv_();

namespace {

constexpr Fortran refined_posv_symbols{{nullptr, dsposv_, nullptr, zcposv_}};
constexpr Fortran refined_gesv_symbols{{nullptr, dsgesv_, nullptr, zcgesv_}};

int rows(const auto& a) { return static_cast<int>(a.rows()); }
int cols(const auto& a) { return static_cast<int>(a.cols()); }
int ld(const auto& a) { return static_cast<int>(a.ld()); }

/// Enough for any of these routines, whose workspaces Tesela checks and never uses.
template <class T>
std::vector<T> workspace(const Matrix<T>& a, Index nrhs = 0) {
  return std::vector<T>(static_cast<std::size_t>(2 * (a.rows() + a.cols() + nrhs) + 1));
}

/// Runs `routine` on pivots of 32 bits.
Index with_pivots(const Matrix<Index>& pivots, const auto& routine) {
  std::vector<int> narrow(static_cast<std::size_t>(pivots.rows()));
  const Index info = routine(narrow);
  std::ranges::copy(narrow, corner(pivots));
  return info;
}

/// The last arguments of the mixed-precision drivers, after `first`.
template <class T>
Index refine(const Fortran& driver, const Input<T>& b, const Matrix<T>& x, const auto&... first) {
  std::vector<T> work(static_cast<std::size_t>(x.rows() * (x.rows() + x.cols())));
  int iterations = 0;
  if constexpr (is_complex<T>) {
    return driver.info<T>(first..., corner(b), ld(b), corner(x), ld(x), work, work, work,
                          iterations);
  } else {
    return driver.info<T>(first..., corner(b), ld(b), corner(x), ld(x), work, work, iterations);
  }
}

}  // namespace

template <class T>
Interface<T> fortran() {
  using In = Interface<T>::In;
  using Out = Interface<T>::Out;
  using Pivots = Interface<T>::Pivots;
  Interface<T> made{"Fortran"};
  made.gemm = [](T alpha, In a, In b, T beta, Out c) {
    xgemm.call<T>('N', 'N', rows(c), cols(c), cols(a), alpha, corner(a), ld(a), corner(b), ld(b),
                  beta, corner(c), ld(c));
  };
  made.trsm = [](Uplo uplo, T alpha, In a, Out b) {
    xtrsm.call<T>('L', uplo, 'N', 'N', rows(b), cols(b), alpha, corner(a), ld(a), corner(b), ld(b));
  };
  made.potrf = [](Uplo uplo, Out a) -> Index {
    return xpotrf.info<T>(uplo, rows(a), corner(a), ld(a));
  };
  made.posv = [](Uplo uplo, Out a, Out b) -> Index {
    return xposv.info<T>(uplo, rows(a), cols(b), corner(a), ld(a), corner(b), ld(b));
  };
  made.getrf = [](Out a, Pivots pivots) {
    return with_pivots(pivots, [&](auto& ipiv) {
      return xgetrf.info<T>(rows(a), cols(a), corner(a), ld(a), ipiv);
    });
  };
  made.gesv = [](Out a, Pivots pivots, Out b) {
    return with_pivots(pivots, [&](auto& ipiv) {
      return xgesv.info<T>(rows(a), cols(b), corner(a), ld(a), ipiv, corner(b), ld(b));
    });
  };
  made.geqrf = [](Out a, Out tau) {
    auto work = workspace(a);
    if (xgeqrf.info<T>(rows(a), cols(a), corner(a), ld(a), corner(tau), work,
                       static_cast<int>(work.size())) != 0) {
      throw Error("geqrf was refused");
    }
  };
  made.gels = [](Out a, Out b) -> Index {
    auto work = workspace(a, b.cols());
    return xgels.info<T>('N', rows(a), cols(a), cols(b), corner(a), ld(a), corner(b), ld(b), work,
                         static_cast<int>(work.size()));
  };
  made.lange = [](Norm norm, In a) -> double {
    std::vector<Real<T>> work(static_cast<std::size_t>(a.rows()));
    return xlange.call<T, Real<T>>(norm, rows(a), cols(a), corner(a), ld(a), work);
  };
  if constexpr (std::is_same_v<Real<T>, double>) {
    made.refined_posv = [](Uplo uplo, Out a, In b, Out x) {
      return refine(refined_posv_symbols, b, x, uplo, rows(a), cols(b), corner(a), ld(a));
    };
    made.refined_gesv = [](Out a, Pivots pivots, In b, Out x) {
      return with_pivots(pivots, [&](auto& ipiv) {
        return refine(refined_gesv_symbols, b, x, rows(a), cols(b), corner(a), ld(a), ipiv);
      });
    };
  }
  return made;
}

#define INSTANTIATE(T) template Interface<T> fortran();
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::test
