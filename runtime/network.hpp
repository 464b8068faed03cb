#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

#include <tesela/machine.hpp>

namespace tesela::runtime {

/// What a rank throws that knows of another's failure, but not yet of its cause.
class FailedElsewhere : public Error {
public:
  FailedElsewhere() : Error("the call failed on another rank") {}
};

/// Messages between the ranks of a grid. Only `post` and `wake` may be called from a worker;
/// everything else calls MPI, and runs on the application's thread.
class Network {
public:
  /// Its owner keeps it until it has ended.
  class Message {
  public:
    Message() = default;
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;
    virtual ~Message() = default;

    /// It is not `whole` if the sender had no data, or if a rank gave up the call.
    virtual void end(bool whole) noexcept = 0;

    std::byte* data = nullptr;  ///< a sender that has failed leaves it null

    // These are the network's to set.
    bool outgoing = false;
    int peer = 0;
    std::size_t bytes = 0;
    int tag = 0;
    int era = 0;
    Message* next = nullptr;
  };
  using Condition = std::function<bool()>;

  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  /// What every rank has at least. Plans use it, so that all ranks cut the work alike.
  [[nodiscard]] virtual const Machine& common_machine() const = 0;
  /// Promises to post the message. All ranks walk the same graph, so its two ends draw one tag.
  virtual void enrol(Message& message, bool outgoing, int peer, std::size_t bytes) = 0;
  /// Queues a message, which `progress` starts.
  virtual void post(Message& message) noexcept = 0;
  /// Starts and ends what messages it can. Returns whether there were any.
  virtual bool progress() noexcept = 0;
  /// Keeps messages moving until `done()`, and looks at them less often while `at_leisure()`.
  virtual void progress_until(const Condition& done, const Condition& at_leisure) noexcept = 0;
  /// The same for messages that another rank may not yet have enrolled. Throws if it never will.
  virtual void await(const Condition& done, const Condition& at_leisure) = 0;
  /// Has those two look again now.
  virtual void wake() noexcept = 0;
  /// The least of all ranks' values. Collective; keeps messages moving.
  virtual Index minimum(Index value) = 0;

  /// Takes the place of the other ranks' next `minimum`, which throws. Messages that lack an end
  /// are dropped, and all others in flight with them. `reason` is null if the cause lies elsewhere.
  virtual void abandon(const char* reason) noexcept = 0;
  /// The rank and reason of the latest failure.
  [[nodiscard]] virtual const char* cause() const = 0;

  /// All ranks have heard of the exception that is under way, so `abandon` has nothing to do.
  bool failure_is_known = false;
  /// A call from outside the grid has finished one of its jobs here, and perhaps on no other rank.
  std::atomic<bool> out_of_step = false;
};

}  // namespace tesela::runtime
