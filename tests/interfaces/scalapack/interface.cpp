// The drop-in ScaLAPACK library as an `Interface`, on the arrays of Tesela's own grids.

#include <map>
#include <numeric>
#include <span>

#include "tests/interfaces/scalapack/blacs.hpp"
#include "tests/interfaces/scalapack/program.hpp"
#include "tests/support/interfaces.hpp"
#include "tests/support/placed.hpp"

namespace tesela::test {
namespace {

using Api = Interface<double>;

int context_of(const Grid& grid) {
  static std::map<int, int> by_rows;
  const int rows = grid.rows();
  const int cols = grid.cols();
  const auto [entry, is_new] = by_rows.try_emplace(rows);
  if (is_new) {
    std::vector<int> ranks(static_cast<std::size_t>(grid.size()));
    std::iota(ranks.begin(), ranks.end(), 0);
    const int system = 0;
    blacs_get_(&system, &system, &entry->second);
    blacs_gridmap_(&entry->second, ranks.data(), &rows, &rows, &cols);
  }
  return entry->second;
}

/// The four arguments that name a sub-matrix, and its shape.
struct Described {
  explicit Described(const Input<double>& a)
      : dealt(*a.layout().distribution),
        data(a.data(), 0),
        first_row(static_cast<int>(a.layout().row) + 1),
        first_col(static_cast<int>(a.layout().col) + 1),
        m(static_cast<int>(a.rows())),
        n(static_cast<int>(a.cols())) {
    std::ranges::copy(
        std::array<Index, 9>{1, context_of(dealt.grid), dealt.rows.extent, dealt.cols.extent,
                             dealt.rows.block, dealt.cols.block, 0, 0, a.ld()},
        descriptor.begin());
  }

  Distribution dealt;
  std::span<const double> data;
  int first_row;
  int first_col;
  int m;
  int n;
  std::array<int, 9> descriptor{};
};

/// More than any rank's share of IPIV, TAU or WORK.
constexpr int room = 2000;

/// Gives every rank all of a vector that is dealt along `axis`.
template <class T>
void collect(const Axis& axis, const auto& local, const Matrix<T>& whole) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(whole.rows()) * sizeof(T));
  auto* const entries = reinterpret_cast<T*>(bytes.data());
  for (Index i = 0; i < whole.rows(); ++i) {
    if (axis.owner(i) == axis.position) entries[i] = local[axis.to_local(i)];
  }
  merge_shares(bytes);
  std::copy_n(entries, whole.rows(), corner(whole));
}

Index with_pivots(const Described& a, Api::Pivots pivots, const auto& routine) {
  std::vector<int> ipiv(room);
  const Index info = routine(ipiv);
  collect(a.dealt.rows, ipiv, pivots);
  return info;
}

}  // namespace

std::vector<Api> interfaces() {
  Api made{.name = "ScaLAPACK", .needs_whole_blocks = true};
  made.gemm = [](double alpha, Api::In a, Api::In b, double beta, Api::Out c) {
    const Described left(a);
    const Described right(b);
    pgemm.call<double>('N', 'N', left.m, right.n, left.n, alpha, left, right, beta, Described(c));
  };
  made.trsm = [](Uplo uplo, double alpha, Api::In a, Api::Out b) {
    const Described x(b);
    ptrsm.call<double>('L', uplo, 'N', 'N', x.m, x.n, alpha, Described(a), x);
  };
  made.potrf = [](Uplo uplo, Api::Out a) -> Index {
    const Described factor(a);
    return ppotrf.info<double>(uplo, factor.n, factor);
  };
  made.posv = [](Uplo uplo, Api::Out a, Api::Out b) -> Index {
    const Described x(b);
    return pposv.info<double>(uplo, x.m, x.n, Described(a), x);
  };
  made.getrf = [](Api::Out a, Api::Pivots pivots) {
    const Described lu(a);
    return with_pivots(lu, pivots,
                       [&](auto& ipiv) { return pgetrf.info<double>(lu.m, lu.n, lu, ipiv); });
  };
  made.gesv = [](Api::Out a, Api::Pivots pivots, Api::Out b) {
    const Described lu(a);
    const Described x(b);
    return with_pivots(lu, pivots,
                       [&](auto& ipiv) { return pgesv.info<double>(x.m, x.n, lu, ipiv, x); });
  };
  made.geqrf = [](Api::Out a, Api::Out tau) {
    const Described qr(a);
    std::vector<double> scalars(room);
    std::vector<double> work(room);
    if (pgeqrf.info<double>(qr.m, qr.n, qr, scalars, work, room) != 0)
      throw Error("geqrf was refused");
    collect(qr.dealt.cols, scalars, tau);
  };
  return {made};
}

}  // namespace tesela::test
