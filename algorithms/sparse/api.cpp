// When a solve restarts and when it ends, and what it reports.

#include <tesela/sparse.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <deque>

#include "algorithms/sparse/iteration.hpp"
#include "runtime/collectives.hpp"

namespace tesela {
namespace sparse {
namespace {

using namespace blas::sparse;
using runtime::Flow;

/// Restarts that do not lower the true residual, after which none will.
constexpr int most_futile_restarts = 3;

std::string short_text(double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g", number);
  return text.data();
}

template <class T>
double largest_of(std::span<const T> vector) {
  double largest = 0;
  for (const T entry : vector) {
    if (!std::isfinite(entry)) return std::numeric_limits<double>::infinity();
    largest = std::max<double>(largest, std::abs(entry));
  }
  return largest;
}

template <class T>
class Solve {
public:
  Solve(const BlockMatrix<T>& a, const CgOptions& options)
      : a_(a),
        options_(options),
        tolerance_(options.tolerance.value_or(std::is_same_v<T, float> ? 1e-5 : 1e-8)),
        limit_(options.iteration_limit.value_or(std::min<Index>(20 * a.order + 1000, 1'000'000))) {}

  CgReport run(std::span<const T> b, std::span<T> x) {
    check_arguments(b, x);
    const double largest = largest_on_grid(b);
    if (std::isinf(largest))
      throw Unsuitable(CgStatus::not_finite, "the right-hand side has NaN or infinity");
    if (largest == 0) {
      std::ranges::fill(x, 0);
      return {CgStatus::converged, "the right-hand side is zero, and so is x", 0, 0, {0}, {}};
    }
    if (options_.start_from_x && std::isinf(largest_on_grid(x)))
      throw Unsuitable(CgStatus::not_finite, "the starting guess has NaN or infinity");
    b_scale_ = unit_scale(largest);
    load(b, x);
    Flow::run("cg", std::is_same_v<T, float> ? 's' : 'd', a_.sites, a_.grid, [&](Flow& flow) {
      Iteration<T> iteration(flow, a_, vectors_);
      flow.require_room();
      steer(flow, iteration);
      iteration.bring_home();
    });
    store(x);
    return std::move(report_);
  }

private:
  void check_arguments(std::span<const T> b, std::span<T> x) const {
    if (std::ssize(b) != a_.rows || std::ssize(x) != a_.rows) {
      throw Error("cg: the matrix has " + std::to_string(a_.rows) + " rows, but b has " +
                  std::to_string(b.size()) + " and x has " + std::to_string(x.size()));
    }
    if (!std::isfinite(tolerance_) || tolerance_ <= 0)
      throw Error("cg: the tolerance must be a positive number");
    if (limit_ < 0) throw Error("cg: the iteration limit is negative");
    const std::array own{tolerance_, static_cast<double>(limit_),
                         options_.start_from_x ? 1.0 : 0.0};
    if (std::ranges::count(runtime::gather_all(a_.grid, std::vector{own}), own) != a_.grid.size())
      throw Error("cg: the ranks disagree on the options");
  }

  [[nodiscard]] double largest_on_grid(std::span<const T> vector) const {
    return std::ranges::max(runtime::gather_all<double>(a_.grid, {largest_of(vector)}));
  }

  /// The blocks solve (scale A) (b_scale / scale x) = b_scale b. Scaling by powers of two is exact.
  void load(std::span<const T> b, std::span<const T> x) {
    double squares = 0;
    const int x_exponent = std::ilogb(b_scale_) - std::ilogb(a_.scale);
    for (const Block<T>& block : a_.blocks) {
      BlockVectors<T> own{HostArray<T>(block.padded), HostArray<T>(block.padded)};
      std::ranges::fill(own.x.span(), 0);
      std::ranges::fill(own.b.span().subspan(block.rows), 0);
      for (Index row = 0; row < block.rows; ++row) {
        const double entry = b_scale_ * b[block.first + row];
        own.b[row] = static_cast<T>(entry);
        squares += entry * entry;
        if (options_.start_from_x) own.x[row] = std::ldexp(x[block.first + row], x_exponent);
      }
      vectors_.push_back(std::move(own));
    }
    for (const double part : runtime::gather_all<double>(a_.grid, {squares})) b_squared_ += part;
  }

  void store(std::span<T> x) {
    const int exponent = std::ilogb(a_.scale) - std::ilogb(b_scale_);
    // In two steps, since the whole power of two may be out of range.
    const std::array factors{std::ldexp(1.0, exponent / 2),
                             std::ldexp(1.0, exponent - exponent / 2)};
    for (std::size_t k = 0; k < vectors_.size(); ++k) {
      const Block<T>& block = a_.blocks[k];
      for (Index row = 0; row < block.rows; ++row)
        x[block.first + row] = static_cast<T>(vectors_[k].x[row] * factors[0] * factors[1]);
    }
    if (!report_.converged() || report_.residual >= 1) return;
    const double largest = largest_on_grid(x);
    if (!std::isinf(largest) &&
        largest >= std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon())
      return;
    report_.status = CgStatus::not_finite;
    report_.message = "the solution is too large or too small for its type";
    report_.residual = std::numeric_limits<double>::quiet_NaN();
  }

  /// The recurrence drifts from the true residual, so each run ends with a start, which finds that.
  void steer(Flow& flow, Iteration<T>& iteration) {
    double best = std::numeric_limits<double>::infinity();
    int futile = 0;
    for (int stop = stop_not_yet;; stop = run_until_stop(flow, iteration)) {
      iteration.start(starts_.emplace_back(first_state()));
      flow.wait_for(iteration.read_state(seen_[0]));
      report_.history.resize(report_.iterations);
      note(seen_[0]);
      report_.residual = report_.history.back();
      futile += report_.residual < 0.9 * best ? 0 : 1;
      best = std::min(best, report_.residual);
      if (conclude(stop, futile >= most_futile_restarts)) return;
    }
  }

  [[nodiscard]] State first_state() const {
    // After a restart it aims lower, so as not to end just short again.
    const double aim = starts_.empty() ? tolerance_ : tolerance_ / 2;
    constexpr double epsilon = std::numeric_limits<T>::epsilon();
    State state{};
    state[state_alpha] = -1;
    state[state_iteration] = static_cast<double>(report_.iterations);
    state[state_limit] = static_cast<double>(limit_);
    state[state_target] = aim * aim * b_squared_;
    state[state_fall] = epsilon * epsilon;
    return state;
  }

  /// Keeps one batch of iterations queued behind the one that it waits for.
  int run_until_stop(Flow& flow, Iteration<T>& iteration) {
    const bool lone = a_.grid.size() == 1 && a_.blocks.size() == 1;
    const Index batch = lone && !a_.sites.blocks[0].on_cores() ? history_length / 2 : 8;
    Index submitted = report_.iterations;
    const auto submit = [&](State& into) {
      const Index count = std::min(batch, limit_ - submitted);
      iteration.iterate(count);
      submitted += count;
      return &iteration.read_state(into);
    };
    const Flow::Reading* oldest = submit(seen_[0]);
    for (std::size_t turn = 0;; turn = 1 - turn) {
      const Flow::Reading* const newest = submit(seen_[1 - turn]);
      flow.wait_for(*std::exchange(oldest, newest));
      note(seen_[turn]);
      if (options_.progress) options_.progress(report_.iterations, report_.history.back());
      if (seen_[turn][state_stop] == 0) continue;
      flow.wait_for(*newest);  // it still writes to `seen_`
      return static_cast<int>(seen_[turn][state_stop]);
    }
  }

  void note(const State& state) {
    // After a device's failure the state may be anything, and the flow is about to say so.
    const double done = state[state_iteration];
    const auto known = static_cast<double>(report_.iterations);
    if (done > known && done <= known + int{history_length})
      report_.iterations = static_cast<Index>(done);
    for (Index k = std::ssize(report_.history); k <= report_.iterations; ++k)
      report_.history.push_back(std::sqrt(state[state_history + k % history_length] / b_squared_));
  }

  /// Returns whether the solve is over.
  bool conclude(int stop, bool stagnant) {
    const std::string after = " after " + std::to_string(report_.iterations) + " iteration" +
                              (report_.iterations == 1 ? "" : "s");
    const std::string residual = "a relative residual of " + short_text(report_.residual);
    const std::string missed =
        residual + after + ", above the tolerance of " + short_text(tolerance_);
    const auto end = [&](CgStatus status, const std::string& message) {
      report_.status = status;
      report_.message = message;
      return true;
    };
    if (report_.residual <= tolerance_)
      return end(CgStatus::converged, "converged to " + residual + after);
    if (stop == stop_not_finite || !std::isfinite(report_.residual))
      return end(CgStatus::not_finite, "the iteration overflowed" + after);
    if (stop == stop_indefinite) {
      return end(
          CgStatus::indefinite,
          "the matrix is not positive definite: p . A p is not positive for the direction p" +
              after);
    }
    if (report_.iterations >= limit_)
      return end(CgStatus::iteration_limit, "the iteration limit was reached with " + missed);
    return stagnant &&
           end(CgStatus::stagnated, "rounding errors stalled the iteration at " + missed);
  }

  const BlockMatrix<T>& a_;
  const CgOptions& options_;
  double tolerance_;
  Index limit_;
  double b_scale_ = 1;
  double b_squared_ = 0;
  CgReport report_;
  // Tasks use these until the flow has ended.
  std::vector<BlockVectors<T>> vectors_;
  std::deque<State> starts_;
  std::array<State, 2> seen_{};
};

CgReport refusal(const Unsuitable& cause) {
  CgReport report;
  report.status = cause.status;
  report.message = cause.what();
  return report;
}

}  // namespace
}  // namespace sparse

template <std::floating_point T>
struct ConjugateGradients<T>::Prepared {
  Grid grid;
  std::optional<sparse::BlockMatrix<T>> matrix;
  CgReport refusal;  ///< if there is none
};

template <std::floating_point T>
ConjugateGradients<T>::ConjugateGradients(const SparseMatrix<T>& a, const CgSetup& setup) {
  prepared_ = runtime::together(a.grid, [&] {
    auto prepared = std::make_shared<Prepared>();
    prepared->grid = a.grid;
    try {
      prepared->matrix.emplace(sparse::Rows<T>(a), setup);
    } catch (const sparse::Unsuitable& cause) {
      prepared->refusal = sparse::refusal(cause);
    }
    return prepared;
  });
}

template <std::floating_point T>
CgReport ConjugateGradients<T>::solve(std::span<const T> b, std::span<T> x,
                                      const CgOptions& options) const {
  return runtime::together(prepared_->grid, [&] {
    const auto& matrix = prepared_->matrix;
    if (!matrix) return prepared_->refusal;
    try {
      CgReport report = sparse::Solve<T>(*matrix, options).run(b, x);
      report.layout = matrix->layout();
      return report;
    } catch (const sparse::Unsuitable& cause) {
      return sparse::refusal(cause);
    }
  });
}

template class ConjugateGradients<float>;
template class ConjugateGradients<double>;

}  // namespace tesela
