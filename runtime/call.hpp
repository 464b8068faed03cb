#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <tesela/future.hpp>

#include "runtime/job.hpp"
#include "runtime/kernel.hpp"
#include "runtime/request.hpp"
#include "runtime/router.hpp"
#include "runtime/together.hpp"

namespace tesela::runtime {

/// While it lives, the tasks of this thread's calls may compute in a reduced precision.
class ReducedPrecision {
public:
  explicit ReducedPrecision(blas::Precision precision);
  ReducedPrecision(const ReducedPrecision&) = delete;
  ReducedPrecision& operator=(const ReducedPrecision&) = delete;
  ~ReducedPrecision();
};

/// What an algorithm submits its tasks to.
class Call {
public:
  using Body = std::function<void(Call&)>;

  /// Plans the call, tiles its arguments, and has `body` submit the tasks.
  static Future run(const Work& work, char type, std::span<const Argument> arguments,
                    const Body& body);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Window& window(std::size_t argument) const { return windows_[argument]; }

  /// For a kernel whose first pivot is number `offset + 1` of the call.
  Info info(Index offset) { return {outcome_, offset}; }

  /// Runs `Kernel` after the earlier tasks that conflict with it. A `Tiled` argument stands for
  /// each operand; if one is empty there is nothing to do.
  template <class Kernel, class... Arguments>
  void submit(const Arguments&... arguments) {
    submit_task(std::make_unique<KernelTask<Kernel>>(arguments...));
  }

  /// A block column at a time: the ranges of the columns of `a`, up to its last diagonal entry.
  template <class T>
  [[nodiscard]] std::vector<Range> panels(const Tiled<T>& a) const {
    Edge columns = a.col_edge();
    columns.extent = std::min(a.rows(), a.cols());
    return plan_.cut(columns, {a.row_edge()});
  }

  /// The same, for a routine that spends extra flops on each diagonal block.
  template <class T>
  [[nodiscard]] std::vector<Range> steps(const Tiled<T>& a) const {
    std::vector<Range> ranges;
    for (const Range panel : panels(a)) {
      for (Index begin = panel.begin; begin < panel.end; begin += plan_.step) {
        ranges.push_back(panel & Range{begin, begin + plan_.step});
      }
    }
    return ranges;
  }

  /// One uninitialised tile, kept with the first tile of `near` and freed after its last use.
  template <class T, class Near>
  Tiled<T> workspace(Index rows, Index cols, const Tiled<Near>& near) {
    return {workspace(rows, cols, sizeof(T), near.window.owner(), near.column())};
  }

  /// While it lives, each tile of some inputs goes at most once to each rank that needs it.
  class Sharing {
  public:
    Sharing(Call& call, const std::vector<Window>& inputs);
    Sharing(const Sharing&) = delete;
    Sharing& operator=(const Sharing&) = delete;
    ~Sharing();

  private:
    Call& call_;
    std::size_t count_;
  };

private:
  Call() = default;
  Window workspace(Index rows, Index cols, std::size_t element_size, Owner owner, Index column);
  void release_scratch();
  void submit_task(std::unique_ptr<Task> task);
  void route_and_run(const Work& work, char type, std::span<const Argument> arguments,
                     const Body& body);
  void run_directly(const Work& work, Route route, std::span<const Argument> arguments,
                    const Body& body);
  /// A direct call on a GPU takes small operands there and back.
  void run_beside_host_operands(std::span<const Argument> arguments, const Body& body);
  void run_as_tasks(const Request& request, std::span<const Argument> arguments, const Body& body);

  Plan plan_;
  std::vector<Window> windows_;
  std::shared_ptr<Job> job_;  ///< none when the call runs directly
  Outcome direct_outcome_;
  Outcome* outcome_ = &direct_outcome_;
  std::optional<Router> router_;                   ///< while it submits tasks
  blas::Cuda* cuda_ = nullptr;                     ///< set when it runs directly on a GPU
  std::vector<std::weak_ptr<Tiling>> on_scratch_;  ///< the workspaces of such a call
  Index tasks_ = 0;
};

/// One triangle of a matrix, as an argument of `run`.
template <class T>
struct Triangle {
  Uplo uplo;
  Matrix<T> matrix;
};
template <class T>
Triangle(Uplo, Matrix<T>) -> Triangle<T>;

template <class T>
Argument argument_of(const Matrix<T>& matrix) {
  return {&matrix.layout(), Part::all, !std::is_const_v<T>};
}

template <class T>
Argument argument_of(const Triangle<T>& triangle) {
  const Layout& layout = triangle.matrix.layout();
  return {&layout, blas::part_of(layout.transposed ? opposite(triangle.uplo) : triangle.uplo),
          !std::is_const_v<T>};
}

template <template <class> class Given, class T>
Tiled<std::remove_const_t<T>> tiled(const Window& window, const Given<T>& given) {
  const Layout& layout = *argument_of(given).layout;
  return {window, layout.transposed, layout.conjugated};
}

/// LAPACK's letter for a scalar type.
template <class T>
constexpr char type_letter = is_complex<T> ? (sizeof(T) == 8 ? 'c' : 'z')
                                           : (sizeof(T) == 4 ? 's' : 'd');

/// The plan that a call on one matrix would get, if it would run on GPUs. Collective on a grid.
template <Scalar T>
std::optional<Plan> plan_on_gpus(Work work, const Input<T>& a) {
  const std::array arguments{argument_of(a)};
  work.flops = real_flops<T>(work.flops);
  const Request request(work, type_letter<T>, arguments);
  if (request.route() != Route::tasks) return {};
  Plan plan = request.plan(machine());
  return plan.on_gpus ? std::optional(plan) : std::nullopt;
}

/// Makes a call: `body` gets it, and each of `matrices` as a `Tiled`. A matrix of const entries is
/// only read. `work.flops` counts a complex multiply-add as two.
template <Scalar T, class Body, class... Given>
Future run(Work work, const Body& body, const Given&... matrices) {
  const std::array arguments{argument_of(matrices)...};
  work.flops = real_flops<T>(work.flops);
  const auto submit = [&](Call& call) {
    [&]<std::size_t... position>(std::index_sequence<position...>) {
      body(call, tiled(call.window(position), matrices)...);
    }
    (std::index_sequence_for<Given...>());
  };
  // A copy would take memory, and the other ranks would not hear if there were none.
  return Call::run(work, type_letter<T>, arguments, std::cref(submit));
}

}  // namespace tesela::runtime
