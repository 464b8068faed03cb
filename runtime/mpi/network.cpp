#include <tesela/mpi.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "runtime/job.hpp"
#include "runtime/mpi/mailbox.hpp"
#include "runtime/polling.hpp"

namespace tesela {
namespace runtime {
namespace {

/// What a rank that gives up adds to the others' `minimum`.
constexpr Index abandoned = std::numeric_limits<Index>::min();

/// The application's communicator may return errors.
void require(int status, const char* what) {
  if (status != MPI_SUCCESS) throw Error(std::string("make_grid: MPI cannot ") + what);
}

Index reduce(MPI_Comm comm, Index value, MPI_Op operation = MPI_MIN) {
  require(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, comm), "reach all ranks");
  return value;
}

void lower_to_least(MPI_Comm comm, Machine& own) {
  const auto least = [&]<class Number>(Number& value) {
    value = static_cast<Number>(reduce(comm, static_cast<Index>(value)));
  };
  least(own.cores);
  least(own.tuning.task_flops);
  least(own.tuning.widest_tile);
  least(own.core_rates.single_precision);
  least(own.core_rates.double_precision);
  own.gpus.resize(static_cast<std::size_t>(reduce(comm, std::ssize(own.gpus))));
  for (Gpu& gpu : own.gpus) {
    least(gpu.memory);
    least(gpu.rates.single_precision);
    least(gpu.rates.double_precision);
  }
  if (own.gpus.empty()) own.cores = std::max(own.cores, 1);
}

bool finalized() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

/// MPI_Finalize begins by deleting this attribute, while messages can still move.
void finish_calls_before_mpi_ends() {
  const auto finish = [](MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
    Job::finish_all_across_ranks();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

class MpiNetwork final : public Network {
public:
  explicit MpiNetwork(int size) : size_(size), machine_(machine()), mailbox_(size) {}
  ~MpiNetwork() override {
    if (comm_ != MPI_COMM_NULL && !finalized()) MPI_Comm_free(&comm_);
  }

  /// Collective. Returns this rank.
  int connect(MPI_Comm comm) {
    require(MPI_Comm_dup(comm, &comm_), "duplicate the communicator");
    // No rank could recover alone from a lost message.
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    mailbox_.open(comm_);
    lower_to_least(comm_, machine_);
    static std::once_flag watching;
    std::call_once(watching, finish_calls_before_mpi_ends);
    return rank_;
  }

  [[nodiscard]] const Machine& common_machine() const override { return machine_; }

  void enrol(Message& message, bool outgoing, int peer, std::size_t bytes) override {
    message.outgoing = outgoing;
    message.peer = peer;
    message.bytes = bytes;
    mailbox_.enrol(message);
  }
  void post(Message& message) noexcept override { mailbox_.post(message); }
  void wake() noexcept override { mailbox_.wake(); }
  bool progress() noexcept override { return mailbox_.progress(); }
  void progress_until(const Condition& done, const Condition& at_leisure) noexcept override {
    mailbox_.progress_until(done, at_leisure);
  }

  void await(const Condition& done, const Condition& at_leisure) override {
    progress_until([&] { return done() || has_notice(); }, at_leisure);
    if (!done()) throw FailedElsewhere();
  }

  Index minimum(Index value) override {
    if (finalized()) throw Error("MPI has been finalized");
    failure_is_known = false;
    value = least_of(value);
    if (value != abandoned) return value;
    confer(false, nullptr);
    throw Error(cause());
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): MPI returns no error on this communicator
  void abandon(const char* reason) noexcept override {
    if (failure_is_known || finalized()) return;
    // A rank that waits for a message from this one would never reach its `minimum`.
    for (int rank = 0; rank < size_; ++rank) {
      if (rank == rank_) continue;
      MPI_Request notice = MPI_REQUEST_NULL;
      MPI_Isend(nullptr, 0, MPI_BYTE, rank, Mailbox::spare_tag, comm_, &notice);
      MPI_Request_free(&notice);
    }
    least_of(abandoned);
    confer(true, reason);
  }

  [[nodiscard]] const char* cause() const override { return cause_.data(); }

private:
  Index least_of(Index value) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, comm_, &request);
    const auto arrived = [&] {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    };
    // Ranks that are in step arrive well within a nap.
    const auto start = std::chrono::steady_clock::now();
    while (!arrived() && std::chrono::steady_clock::now() - start < shortest_nap * 5) {
      if (!progress()) std::this_thread::yield();
    }
    progress_until(arrived, [] { return false; });
    return value;
  }

  [[nodiscard]] bool has_notice() const {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, Mailbox::spare_tag, comm_, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

  /// Every rank has stopped. They learn why, and leave no message without its other end.
  void confer(bool gave_notice, const char* reason) {
    const Index own = gave_notice ? 1 : 0;
    for (Index left = reduce(comm_, own, MPI_SUM) - own; left > 0; --left)
      MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, Mailbox::spare_tag, comm_, MPI_STATUS_IGNORE);
    const auto first = static_cast<int>(reduce(comm_, reason != nullptr ? rank_ : size_));
    if (reason != nullptr && first == rank_)
      std::snprintf(cause_.data(), cause_.size(), "on rank %d, %s", rank_, reason);
    if (first < size_) {
      MPI_Bcast(cause_.data(), static_cast<int>(cause_.size()), MPI_CHAR, first, comm_);
    } else {
      std::snprintf(cause_.data(), cause_.size(), "the call failed on another rank");
    }
    mailbox_.settle();
    failure_is_known = true;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int size_;
  int rank_ = 0;
  Machine machine_;
  Mailbox mailbox_;
  std::array<char, 512> cause_{};
};

int size_of(MPI_Comm comm) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0 || finalized()) throw Error("make_grid: MPI is not running");
  if (comm == MPI_COMM_NULL) throw Error("make_grid: the communicator is null");
  int joins_groups = 0;
  MPI_Comm_test_inter(comm, &joins_groups);
  if (joins_groups != 0) throw Error("make_grid: an intercommunicator cannot be a grid");
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

}  // namespace
}  // namespace runtime

Grid make_grid(MPI_Comm comm, int rows, int cols) {
  const int size = runtime::size_of(comm);
  std::shared_ptr<runtime::MpiNetwork> network;
  std::exception_ptr error;
  try {
    if (rows < 1 || Index{rows} * cols != size) {
      throw Error("make_grid: a " + std::to_string(rows) + " x " + std::to_string(cols) +
                  " grid does not match " + std::to_string(size) + " ranks");
    }
    network = std::make_shared<runtime::MpiNetwork>(size);
  } catch (...) {
    error = std::current_exception();
  }
  const Index fewest_rows = runtime::reduce(comm, error ? 0 : rows);
  const Index most_rows = runtime::reduce(comm, rows, MPI_MAX);
  if (error) std::rethrow_exception(error);
  if (fewest_rows != most_rows)
    throw Error("make_grid: another rank failed or asked for another shape");
  const int rank = network->connect(comm);
  return {rows, cols, rank, network};
}

Grid make_grid(MPI_Comm comm) {
  const int size = runtime::size_of(comm);
  auto rows = static_cast<int>(std::sqrt(size));
  while (size % rows != 0) --rows;
  return make_grid(comm, rows, size / rows);
}

}  // namespace tesela
