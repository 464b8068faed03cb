#pragma once

#include <mpi.h>

#include <condition_variable>
#include <mutex>
#include <vector>

#include "runtime/network.hpp"

namespace tesela::runtime {

/// The messages of a `Network`, from their enrolment to their end. Only `enrol` allocates.
class Mailbox {
public:
  using Message = Network::Message;

  /// Below the tags of messages.
  static constexpr int spare_tag = 0;

  explicit Mailbox(int ranks);
  void open(MPI_Comm comm);

  void enrol(Message& message);
  void post(Message& message);
  void wake();
  bool progress();
  void progress_until(const Network::Condition& done, const Network::Condition& at_leisure);

  /// If some message has only one end, drops all that have been enrolled. Collective.
  void settle();

private:
  /// Counts of messages, by peer.
  struct Ledger {
    std::vector<Index> out;
    std::vector<Index> in;

    Index& of(const Message& message) { return (message.outgoing ? out : in)[message.peer]; }
  };

  Message* take_posted();
  void start(Message& message);
  bool end_completed();
  void end(Message& message, bool whole);
  void discard_one_from(int peer);
  /// Leaves in `theirs_` what each peer counts as going to this rank.
  void compare(const Ledger& ledger);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int largest_tag_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Message* posted_ = nullptr;
  Message** end_of_posted_ = &posted_;
  bool woken_ = false;

  std::mutex polling_;  ///< guards the rest
  int era_ = 0;         ///< the messages of an earlier one are dropped
  std::size_t unended_ = 0;
  Ledger enrolled_;
  Ledger started_;
  std::vector<Index> theirs_;
  std::vector<Message*> moving_;
  std::vector<MPI_Request> requests_;
  std::vector<int> completed_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace tesela::runtime
