#include "runtime/mpi/mailbox.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include "runtime/polling.hpp"

namespace tesela::runtime {
namespace {

/// Calls `use(count, type)`. MPI counts in an int, so a long run is one item of a type of its own.
void with_run_of(std::size_t bytes, const auto& use) {
  if (bytes <= std::numeric_limits<int>::max()) {
    use(static_cast<int>(bytes), MPI_BYTE);
    return;
  }
  constexpr int piece = 1 << 30;
  std::array<MPI_Datatype, 2> parts{MPI_DATATYPE_NULL, MPI_BYTE};
  MPI_Type_contiguous(piece, MPI_BYTE, parts.data());
  const std::array counts{static_cast<int>(bytes / piece), static_cast<int>(bytes % piece)};
  const std::array<MPI_Aint, 2> starts{0, static_cast<MPI_Aint>(bytes - bytes % piece)};
  MPI_Datatype run = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, counts.data(), starts.data(), parts.data(), &run);
  MPI_Type_commit(&run);
  use(1, run);
  MPI_Type_free(&run);
  MPI_Type_free(parts.data());
}

std::size_t bytes_in(const MPI_Status& status) {
  MPI_Count bytes = 0;
  MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return static_cast<std::size_t>(bytes);
}

}  // namespace

Mailbox::Mailbox(int ranks) : theirs_(static_cast<std::size_t>(ranks)) {
  enrolled_ = started_ = {theirs_, theirs_};
}

void Mailbox::open(MPI_Comm comm) {
  comm_ = comm;
  int* largest_tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &found);
  largest_tag_ = *largest_tag;
}

void Mailbox::enrol(Message& message) {
  const std::scoped_lock polling(polling_);
  if (unended_ == statuses_.size()) {
    const std::size_t room = 2 * unended_ + 16;
    moving_.reserve(room);
    requests_.reserve(room);
    completed_.resize(room);
    statuses_.resize(room);
  }
  ++unended_;
  message.tag = static_cast<int>(spare_tag + 1 + enrolled_.of(message)++ % largest_tag_);
  message.era = era_;
}

void Mailbox::post(Message& message) {
  const std::scoped_lock lock(mutex_);
  *std::exchange(end_of_posted_, &message.next) = &message;
  woken_ = true;
  changed_.notify_all();
}

void Mailbox::wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

Mailbox::Message* Mailbox::take_posted() {
  const std::scoped_lock lock(mutex_);
  end_of_posted_ = &posted_;
  return std::exchange(posted_, nullptr);
}

bool Mailbox::progress() {
  const std::scoped_lock polling(polling_);
  Message* fresh = take_posted();
  const bool any = fresh != nullptr;
  while (fresh != nullptr) start(*std::exchange(fresh, fresh->next));
  return end_completed() || any;
}

void Mailbox::progress_until(const Network::Condition& done, const Network::Condition& at_leisure) {
  for (auto nap = shortest_nap; !done(); nap = std::min(2 * nap, longest_nap)) {
    if (progress()) {
      nap = shortest_nap / 2;
      continue;
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, at_leisure() ? leisurely_nap : nap, [&] { return woken_; });
    woken_ = false;
  }
}

void Mailbox::start(Message& message) {
  if (message.era != era_) {
    end(message, false);
    return;
  }
  ++started_.of(message);
  moving_.push_back(&message);
  MPI_Request& request = requests_.emplace_back();
  with_run_of(message.data == nullptr ? 0 : message.bytes, [&](int count, MPI_Datatype type) {
    if (message.outgoing) {
      MPI_Isend(message.data, count, type, message.peer, message.tag, comm_, &request);
    } else {
      MPI_Irecv(message.data, count, type, message.peer, message.tag, comm_, &request);
    }
  });
}

bool Mailbox::end_completed() {
  if (requests_.empty()) return false;
  int count = 0;
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, completed_.data(),
               statuses_.data());
  if (count == 0) return false;
  for (int i = 0; i < count; ++i) {
    Message& message = *std::exchange(moving_[completed_[i]], nullptr);
    end(message, message.outgoing || bytes_in(statuses_[i]) != 0);
  }
  std::erase(requests_, MPI_REQUEST_NULL);
  std::erase(moving_, nullptr);
  return true;
}

void Mailbox::end(Message& message, bool whole) {
  --unended_;
  message.end(whole);
}

void Mailbox::compare(const Ledger& ledger) {
  MPI_Alltoall(ledger.out.data(), 1, MPI_INT64_T, theirs_.data(), 1, MPI_INT64_T, comm_);
}

void Mailbox::settle() {
  const std::scoped_lock polling(polling_);
  compare(enrolled_);
  int matched = theirs_ == enrolled_.in ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &matched, 1, MPI_INT, MPI_MIN, comm_);
  if (matched == 1) return;

  // A receive can be cancelled, but a send has to be received.
  for (std::size_t i = 0; i < moving_.size(); ++i) {
    if (moving_[i]->outgoing) continue;
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&requests_[i]);
    MPI_Wait(&requests_[i], &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (cancelled != 0) --started_.of(*moving_[i]);
  }
  compare(started_);
  for (int peer = 0; std::cmp_less(peer, theirs_.size()); ++peer) {
    for (Index left = theirs_[peer] - started_.in[peer]; left > 0; --left) discard_one_from(peer);
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);

  ++era_;
  for (std::vector<Index>* counts : {&enrolled_.out, &enrolled_.in, &started_.out, &started_.in})
    std::ranges::fill(*counts, 0);
  for (Message* const message : moving_) end(*message, false);
  moving_.clear();
  requests_.clear();
}

/// With no memory for it, the message is cut short, which MPI counts as an error.
void Mailbox::discard_one_from(int peer) {
  MPI_Status status;
  MPI_Probe(peer, MPI_ANY_TAG, comm_, &status);
  const std::unique_ptr<std::byte[]> bin(new (std::nothrow) std::byte[bytes_in(status)]);
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  with_run_of(bin ? bytes_in(status) : 0, [&](int count, MPI_Datatype type) {
    MPI_Recv(bin.get(), count, type, peer, status.MPI_TAG, comm_, MPI_STATUS_IGNORE);
  });
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
}

}  // namespace tesela::runtime
