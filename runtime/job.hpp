#pragma once

#include <unistd.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "runtime/binding.hpp"
#include "runtime/executor.hpp"

namespace tesela::runtime {

/// A call from its first task until it has been waited for. Jobs in flight share the tiles of the
/// memory they have in common, which is how one follows another with no barrier.
class Job : public std::enable_shared_from_this<Job> {
public:
  /// Jobs can share tiles only if all of this is equal.
  struct Kind {
    bool on_gpus = false;
    const void* recording = nullptr;
    Grid grid;

    bool operator==(const Kind&) const = default;
  };

  /// Whether a job in flight, of this kind or else of any, has some of a matrix.
  static bool in_flight(const Layout& layout, const Kind* kind = nullptr);
  /// Whether a call with this argument has to follow a job in flight.
  static bool must_be_followed(const Argument& argument);
  static bool any_in_flight();
  static void finish_all_on(const Grid& grid);
  static void finish_all_across_ranks();

  explicit Job(Kind kind) : kind_(std::move(kind)), submitting_(mutex_) {}

  /// Tiles the arguments, and from then on counts as in flight. First finishes any job that has
  /// their memory in tiles that this one cannot share.
  void begin(std::unique_ptr<Executor> executor, std::span<const Argument> arguments,
             const Plan& plan);
  /// Ends the submission, on the thread that made the job.
  void seal();
  /// The same for a call that throws, so that no one will wait for it. Finishes it too.
  void give_up();
  /// Waits for this rank's tasks, and hands the memory back. Any thread may, any number of times.
  void finish();
  /// Finishes, agrees with the other ranks, and returns info or throws.
  Index wait();

  [[nodiscard]] const Window& window(std::size_t argument) const {
    return bindings_[argument].window;
  }
  [[nodiscard]] Executor& executor() const { return *executor_; }
  Outcome& outcome() { return outcome_; }

private:
  /// Returns a job that stands in the way, or else binds.
  std::shared_ptr<Job> try_binding(std::span<const Argument> arguments, const Plan& plan);

  /// What another thread only reads on the cores is no concern of a call that reads it too: the
  /// call's plan, and so its rounding, must not depend on when that thread runs.
  [[nodiscard]] bool concerns(const Binding& binding, const Argument& argument) const;
  /// The oldest in flight that `chosen` accepts, if any.
  static std::shared_ptr<Job> first(const auto& chosen);
  /// Finishes those of them that have begun by now.
  static void finish_each(const auto& chosen);
  /// Whether this job would keep tiles of memory that `other` is about to hand back.
  [[nodiscard]] bool keeps_tiles_of(const Job& other) const;

  Kind kind_;
  pid_t process_ = getpid();
  std::thread::id thread_ = std::this_thread::get_id();
  Outcome outcome_;
  std::unique_ptr<Executor> executor_;
  std::uint64_t number_ = 0;  ///< in order of beginning
  std::vector<Binding> bindings_;
  std::vector<Window> written_;  ///< listed beforehand, since `finish` must not throw
  std::mutex mutex_;
  std::unique_lock<std::mutex> submitting_;
};

}  // namespace tesela::runtime
