#include "runtime/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>

#include <tesela/future.hpp>

#include "runtime/gpu.hpp"
#include "runtime/network.hpp"
#include "runtime/process.hpp"
#include "runtime/together.hpp"

namespace tesela::runtime {
namespace {

struct InFlight {
  std::mutex mutex;  ///< also guards the bindings of the jobs
  std::vector<std::shared_ptr<Job>> jobs;
  std::atomic<std::uint64_t> begun = 0;
};

std::vector<Window> written_by(const std::vector<Binding>& bindings) {
  std::vector<Window> written;
  for (const Binding& binding : bindings) {
    if (binding.written) written.push_back(binding.window);
  }
  return written;
}

}  // namespace

std::shared_ptr<Job> Job::first(const auto& chosen) {
  auto& flying = per_process<InFlight>();
  const std::scoped_lock lock(flying.mutex);
  const auto found =
      std::ranges::find_if(flying.jobs, [&](const auto& job) { return chosen(*job); });
  return found == flying.jobs.end() ? nullptr : *found;
}

void Job::finish_each(const auto& chosen) {
  const std::uint64_t begun = per_process<InFlight>().begun;
  while (const auto job = first([&](const Job& one) { return one.number_ < begun && chosen(one); }))
    job->finish();
}

bool Job::concerns(const Binding& binding, const Argument& argument) const {
  return thread_ == std::this_thread::get_id() || kind_.on_gpus || kind_.grid.network() ||
         argument.written || binding.window.tiling->written;
}

bool Job::must_be_followed(const Argument& argument) {
  return first([&](const Job& job) {
           return std::ranges::any_of(job.bindings_, [&](const Binding& binding) {
             return job.concerns(binding, argument) &&
                    overlap(binding.window.tiling->whole, *argument.layout);
           });
         }) != nullptr;
}

bool Job::in_flight(const Layout& layout, const Kind* kind) {
  const auto has_it = [&](const Binding& binding) {
    return overlap(binding.window.tiling->whole, layout);
  };
  return first([&](const Job& job) {
           return (kind == nullptr || job.kind_ == *kind) &&
                  std::ranges::any_of(job.bindings_, has_it);
         }) != nullptr;
}

bool Job::any_in_flight() {
  return first([](const Job& /*job*/) { return true; }) != nullptr;
}

void Job::finish_all_on(const Grid& grid) {
  finish_each([&](const Job& job) { return job.kind_.grid == grid; });
}

void Job::finish_all_across_ranks() {
  finish_each([](const Job& job) { return job.kind_.grid.network() != nullptr; });
}

bool Job::keeps_tiles_of(const Job& other) const {
  for (const Binding& theirs : other.bindings_) {
    bool shares = false;
    bool covers = false;
    for (const Binding& ours : bindings_) {
      if (ours.window.tiling != theirs.window.tiling) continue;
      shares = true;
      covers = covers || ours.window.rect.contains(theirs.window.rect);
    }
    if (shares && !covers) return true;
  }
  return false;
}

void Job::begin(std::unique_ptr<Executor> executor, std::span<const Argument> arguments,
                const Plan& plan) {
  executor_ = std::move(executor);
  while (const std::shared_ptr<Job> obstacle = try_binding(arguments, plan)) {
    const Grid& theirs = obstacle->kind_.grid;
    if (theirs.network() && theirs != kind_.grid) theirs.network()->out_of_step = true;
    obstacle->finish();
    // Its results are of no use, and stray pivots among them would reach outside a matrix.
    if (obstacle->outcome_.error()) throw Error("an earlier call on the same memory has failed");
  }
}

std::shared_ptr<Job> Job::try_binding(std::span<const Argument> arguments, const Plan& plan) {
  auto& flying = per_process<InFlight>();
  const std::scoped_lock lock(flying.mutex);
  std::vector<Binding> bindings;
  for (const Argument& argument : arguments) {
    std::optional<Window> window;
    for (const auto& job : flying.jobs) {
      for (const Binding& earlier : job->bindings_) {
        if (!window && job->kind_ == kind_ && job->concerns(earlier, argument) &&
            plan.accepts(earlier.window.tiling->shape)) {
          window = find_in(earlier.window.tiling, argument);
        }
      }
    }
    for (const Binding& earlier : bindings) {
      if (!window) window = find_in(earlier.window.tiling, argument);
    }
    if (!window) window = tile(argument, plan, kind_.grid.size() > 1);

    // Two tilings of the same memory know nothing of each other's tasks, and whole tiles move.
    for (const auto& job : flying.jobs) {
      for (const Binding& earlier : job->bindings_) {
        const Tiling& theirs = *earlier.window.tiling;
        if (&theirs != window->tiling.get() && (argument.written || theirs.written) &&
            overlap(theirs.whole, window->tiling->whole)) {
          return job;
        }
      }
    }
    bindings.push_back({*window, argument.written});
  }
  std::vector<Window> written = written_by(bindings);
  flying.jobs.push_back(shared_from_this());
  for (const Window& window : written) window.tiling->written = true;
  number_ = flying.begun++;
  bindings_ = std::move(bindings);
  written_ = std::move(written);
  return nullptr;
}

void Job::seal() {
  const std::unique_lock lock = std::move(submitting_);
  if (lock && executor_) executor_->seal();
}

void Job::give_up() {
  seal();
  finish();
}

void Job::finish() {
  const std::scoped_lock finishing(mutex_);
  if (!executor_) return;
  const gpu::KeepDevice keep(kind_.on_gpus && kind_.recording == nullptr);
  executor_->drain(written_);
  written_.clear();

  std::vector<Binding> released;
  const std::shared_ptr<Job> self = shared_from_this();
  {
    auto& flying = per_process<InFlight>();
    const std::scoped_lock lock(flying.mutex);
    std::erase(flying.jobs, self);
    released.swap(bindings_);
  }
  released.clear();  // needs the executor's workers
  executor_.reset();
}

Index Job::wait() {
  if (process_ != getpid()) throw Error("a call cannot be waited for after a fork");
  // The caller may now write to what no other call was given, which would leave its tiles stale.
  if (kind_.on_gpus) finish_each([&](const Job& job) { return job.keeps_tiles_of(*this); });
  finish();
  const Company ranks(kind_.recording == nullptr ? kind_.grid : Grid());
  try {
    if (outcome_.error()) std::rethrow_exception(outcome_.error());
    constexpr Index success = std::numeric_limits<Index>::max();
    const Index agreed = ranks.agree(outcome_.info() == 0 ? success : outcome_.info());
    return agreed == success ? 0 : agreed;
  } catch (...) {
    ranks.spread_failure();
  }
}

}  // namespace tesela::runtime

namespace tesela {

Index Future::wait() {
  if (const std::shared_ptr<runtime::Job> job = std::move(job_)) info_ = job->wait();
  return info_;
}

Future& Future::operator=(Future&& other) noexcept {
  const Future earlier(std::move(*this));
  job_ = std::move(other.job_);
  info_ = other.info_;
  return *this;
}

Future::~Future() {
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): only wait() reports
  }
}

}  // namespace tesela
