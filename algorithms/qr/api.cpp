#include <tesela/qr.hpp>

#include <algorithm>

#include "algorithms/qr/qr.hpp"

namespace tesela::async {

using namespace algorithms;

namespace {

/// Of applying `count` reflectors, the first of `length` entries, to `vectors` vectors.
double reflector_flops(Index length, Index count, Index vectors) {
  return 4 * volume(length, count, vectors) - 2 * volume(count, count, vectors);
}

double geqrf_flops(Index rows, Index cols) {
  const Index steps = std::min(rows, cols);
  return 2 * volume(std::max(rows, cols), steps, steps) - 2 * volume(steps, steps, steps) / 3;
}

runtime::Work reflecting(const char* routine, double flops, Index order) {
  return {routine, flops, order, runtime::Work::Width::narrow};
}

template <class T>
Future factor(const char* routine, const Matrix<T>& a, const Matrix<T>& tau) {
  return run<T>(
      spreading_if_tall(reflecting(routine, geqrf_flops(a.rows(), a.cols()), a.cols()), a.rows()),
      [](Call& call, const auto& matrix, const auto& scalars) {
        algorithms::geqrf(call, matrix, scalars, qr_panels(call, matrix));
      },
      a, as_row(routine, tau, std::min(a.rows(), a.cols())));
}

/// C = op(H) C or C op(H), where H is Q, or Q^H if `inverse`.
template <class T>
Future multiply_by_q(const char* routine, Side side, Op op, bool inverse, const Input<T>& v,
                     const Input<T>& tau, Matrix<T> c) {
  bool adjoint = (op != Op::none) != inverse;
  // C H = (H^H C^H)^H, and H^T C = conj(H^H conj(C)).
  if (side == Side::right) {
    c = c.adjoint();
    adjoint = !adjoint;
  }
  if (op == Op::transpose) c = c.adjoint().transpose();
  const Index count = tau.rows();
  require_shapes(v.rows() == c.rows() && count <= std::min(v.rows(), v.cols()), routine,
                 "the reflectors must be as long as that side of C, and one for each entry of tau",
                 v, tau, c);
  return run<T>(
      reflecting(routine, reflector_flops(c.rows(), count, c.cols()), std::max(count, c.cols())),
      [&](Call& call, const auto& reflectors, const auto& scalars, const auto& result) {
        apply_q(call, adjoint, reflectors, scalars, result);
      },
      v.block(0, 0, v.rows(), count), as_row(routine, tau, count), c);
}

template <class T>
Future write_q(const char* routine, const Matrix<T>& a, const Input<T>& tau) {
  require_shapes(a.rows() >= a.cols() && a.cols() >= tau.rows(), routine,
                 "Q's vectors must be no more than their length, and no fewer than tau's entries",
                 a, tau);
  return run<T>(reflecting(routine, reflector_flops(a.rows(), tau.rows(), a.cols()) / 2, a.cols()),
                generate_q<T>, a, as_row(routine, tau, tau.rows()));
}

}  // namespace

template <class T>
Future geqrf(const Writable<T>& a, const Writable<T>& tau) {
  return factor("geqrf", a, tau);
}

template <class T>
Future gelqf(const Writable<T>& a, const Writable<T>& tau) {
  return factor("gelqf", a.adjoint(), tau);
}

template <class T>
Future unmqr(Side side, Op op, const Input<T>& a, const Input<T>& tau, const Writable<T>& c) {
  return multiply_by_q("unmqr", side, op, false, a, tau, c);
}

template <class T>
Future unmlq(Side side, Op op, const Input<T>& a, const Input<T>& tau, const Writable<T>& c) {
  return multiply_by_q("unmlq", side, op, true, a.adjoint(), tau, c);
}

template <class T>
Future ungqr(const Writable<T>& a, const Input<T>& tau) {
  return write_q("ungqr", a, tau);
}

template <class T>
Future unglq(const Writable<T>& a, const Input<T>& tau) {
  return write_q("unglq", a.adjoint(), tau);
}

template <class T>
Future gels(const Writable<T>& a, const Writable<T>& b) {
  require_shapes(b.rows() == std::max(a.rows(), a.cols()), "gels",
                 "B must have as many rows as A's longer side", a, b);
  // As in LAPACK, a square array gets its QR factors whichever way it is seen.
  const bool overdetermined = is_square(a) ? !a.layout().transposed : a.rows() > a.cols();
  const Matrix<T> tall = overdetermined ? a : a.adjoint();
  const Index n = tall.cols();
  return run<T>(
      spreading_if_tall(
          reflecting("gels",
                     geqrf_flops(tall.rows(), n) + reflector_flops(tall.rows(), n, b.cols()), n),
          tall.rows()),
      [&](Call& call, const auto& qr, const auto& tau, const auto& solution) {
        // Q^H B is made along the way, except where the whole of A is one panel.
        const std::vector<Range> panels = qr_panels(call, qr);
        const bool along = overdetermined && panels == call.steps(qr);
        algorithms::geqrf(call, qr, tau, panels, along ? std::optional(solution) : std::nullopt);
        find_zero_pivot(call, qr);
        if (!overdetermined) return solve_underdetermined(call, qr, tau, solution);
        (along ? divide_by_r(call, qr, solution) : solve_overdetermined(call, qr, tau, solution));
      },
      tall, Matrix<T>(n, 1).transpose(), b);
}

#define INSTANTIATE(T)                  \
  template decltype(geqrf<T>) geqrf<T>; \
  template decltype(gelqf<T>) gelqf<T>; \
  template decltype(unmqr<T>) unmqr<T>; \
  template decltype(unmlq<T>) unmlq<T>; \
  template decltype(ungqr<T>) ungqr<T>; \
  template decltype(unglq<T>) unglq<T>; \
  template decltype(gels<T>) gels<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::async
