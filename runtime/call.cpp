#include "runtime/call.hpp"

#include <algorithm>

#include "runtime/counters.hpp"
#include "runtime/gpu.hpp"
#include "runtime/recorder.hpp"
#include "runtime/request.hpp"
#include "runtime/starpu/executor.hpp"
#include "runtime/trace.hpp"

namespace tesela::runtime {
namespace {

thread_local blas::Precision allowed_precision = blas::Precision::full;

}  // namespace

ReducedPrecision::ReducedPrecision(blas::Precision precision) { allowed_precision = precision; }

ReducedPrecision::~ReducedPrecision() { allowed_precision = blas::Precision::full; }

Future Call::run(const Work& work, char type, std::span<const Argument> arguments,
                 const Body& body) {
  const auto distributed = std::ranges::find_if(
      arguments, [](const Argument& argument) { return argument.layout->distribution != nullptr; });
  Call call;
  try {
    together(distributed == arguments.end() ? Grid() : distributed->layout->distribution->grid,
             [&] { call.route_and_run(work, type, arguments, body); });
  } catch (...) {
    call.router_.reset();
    call.windows_.clear();
    if (call.job_) call.job_->give_up();
    throw;
  }
  return call.job_ ? Future(std::move(call.job_)) : Future(call.outcome_->info());
}

void Call::route_and_run(const Work& work, char type, std::span<const Argument> arguments,
                         const Body& body) {
  const Request request(work, type, arguments);
  const auto start = trace::enabled() ? trace::Clock::now() : trace::Clock::time_point();
  const Route route = request.route();
  route == Route::tasks ? run_as_tasks(request, arguments, body)
                        : run_directly(work, route, arguments, body);
  if (trace::enabled()) trace::add({work.routine, trace::lane_of_caller(), start, work.flops});
  log_call(type, work.routine, tasks_);
}

void Call::run_directly(const Work& work, Route route, std::span<const Argument> arguments,
                        const Body& body) {
  ++counters().direct_calls;
  plan_ = direct_plan(work, route);
  for (const Argument& argument : arguments) windows_.push_back(tile(argument, plan_, false));
  if (route != Route::one_stream) {
    const auto team = route == Route::team ? starpu::make_team(tasks_) : nullptr;
    const blas::WithTeam helped(blas::Cpu::local(), team.get());
    body(*this);
    return;
  }
  const Layout& first = *std::ranges::find_if(arguments, &Argument::on_gpu)->layout;
  for (const Argument& argument : arguments) {
    const Layout& layout = *argument.layout;
    if (argument.on_gpu() && layout.stream != first.stream)
      gpu::synchronize(layout.device, layout.stream);
  }
  try {
    gpu::run_on_stream(first.device, first.stream, [&](blas::Cuda& cuda) {
      cuda_ = &cuda;
      run_beside_host_operands(arguments, body);
    });
  } catch (const Error&) {
    // As from a task, so that an Error from the call itself means that nothing has changed.
    job_ = std::make_shared<Job>(Job::Kind());
    job_->outcome().report(std::current_exception());
    job_->seal();
  }
}

void Call::run_beside_host_operands(std::span<const Argument> arguments, const Body& body) {
  std::vector<std::pair<Window, Window>> results;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Window host = windows_[i];
    if (arguments[i].on_gpu() || host.rect.empty()) continue;
    windows_[i] =
        workspace(host.rect.rows.size(), host.rect.cols.size(), host.tiling->element_size, {}, 0);
    gpu::copy(*cuda_, host, windows_[i]);
    if (arguments[i].written) results.emplace_back(windows_[i], host);
  }
  body(*this);
  for (const auto& [result, host] : results) gpu::copy(*cuda_, result, host);
  results.clear();
  windows_.clear();
  release_scratch();
}

void Call::run_as_tasks(const Request& request, std::span<const Argument> arguments,
                        const Body& body) {
  Recording* const recording = Recording::current();
  const Machine local = recording != nullptr ? recording->machine() : machine();
  const Grid grid = request.grid();
  plan_ = request.plan(local);
  for (const Argument& argument : arguments) {
    if (argument.on_gpu()) gpu::synchronize(argument.layout->device, argument.layout->stream);
  }

  const gpu::KeepDevice keep(!plan_.gpus.empty() && recording == nullptr);
  job_ = std::make_shared<Job>(Job::Kind{!plan_.gpus.empty(), recording, grid});
  outcome_ = &job_->outcome();
  job_->begin(recording != nullptr ? recording->make_executor(grid.size())
                                   : starpu::make_executor(plan_, grid, *outcome_),
              arguments, plan_);
  std::exception_ptr error;
  try {
    router_.emplace(plan_, job_->executor(), grid.size(), device_numbers(local));
    for (std::size_t i = 0; i < arguments.size(); ++i) windows_.push_back(job_->window(i));
    body(*this);
  } catch (...) {
    // Other ranks would wait for the rest of the graph, so they must hear at once.
    if (grid.size() > 1 && recording == nullptr) throw;
    error = std::current_exception();
  }
  router_.reset();
  windows_.clear();
  job_->seal();
  if (!error) return;
  outcome_->report(error);
  job_->finish();  // no later call may take its tiles for results
}

void Call::submit_task(std::unique_ptr<Task> task) {
  const std::vector<Operand>& operands = task->operands;
  if (std::ranges::any_of(operands, [](const Operand& a) { return a.window.rect.empty(); })) return;
  task->precision = allowed_precision;
  if (router_) {
    const auto output = std::ranges::find_if(operands, &Operand::writes);
    const Index written = (output != operands.end() ? *output : operands.front()).column;
    task->priority = plan_.priority(written, std::min(written, operands.front().column));
    ++tasks_;
    router_->submit(std::move(task));
    return;
  }
  std::vector<Buffer> buffers;
  buffers.reserve(operands.size());
  for (const Operand& operand : operands)
    buffers.push_back(operand.window.tiling->home_of(operand.window.rect));
  if (cuda_ != nullptr) {
    task->run(*cuda_, buffers);
  } else {
    task->run(blas::Cpu::local(), buffers);
  }
}

Window Call::workspace(Index rows, Index cols, std::size_t element_size, Owner owner,
                       Index column) {
  Window window = make_workspace(rows, cols, element_size, owner, column);
  if (router_) return window;
  Tiling& tiling = *window.tiling;
  if (cuda_ != nullptr) {
    release_scratch();
    on_scratch_.emplace_back(window.tiling);
    tiling.home.data = static_cast<std::byte*>(cuda_->scratch().push(window.bytes()));
  } else {
    tiling.whole.memory = std::make_unique_for_overwrite<std::byte[]>(window.bytes());
    tiling.home.data = static_cast<std::byte*>(tiling.whole.memory.get());
  }
  tiling.home.ld = std::max<Index>(rows, 1);
  return window;
}

void Call::release_scratch() {
  for (; !on_scratch_.empty() && on_scratch_.back().expired(); on_scratch_.pop_back())
    cuda_->scratch().pop();
}

Call::Sharing::Sharing(Call& call, const std::vector<Window>& inputs)
    : call_(call), count_(inputs.size()) {
  if (!call.router_) return;
  for (const Window& input : inputs) call.router_->share(input);
}

Call::Sharing::~Sharing() {
  for (std::size_t i = 0; call_.router_ && i < count_; ++i) call_.router_->unshare();
}

}  // namespace tesela::runtime
