// The ranks of a contender on a grid take their requests from rank 0's standard input.

#include <mpi.h>
#include <unistd.h>

#include "perf/bench/cluster.hpp"
#include "perf/bench/cluster_mpi.hpp"
#include "perf/bench/launch.hpp"

namespace tesela::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// Empty if there are no more.
std::string next_request(int rank) {
  std::string request = rank == 0 ? read_message(stdin) : "";
  meet_ranks();
  auto length = static_cast<int>(request.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
  request.resize(length);
  MPI_Bcast(request.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  return request;
}

}  // namespace

void serve_on_ranks(Server serve) {
  // What a peer prints must stay out of the replies.
  const int replies = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  int started = 0;
  int level = 0;
  int rank = 0;
  MPI_Initialized(&started);
  if (started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  for (std::string request; !(request = next_request(rank)).empty();) {
    const Reply reply = Reply::from(serve, request);
    // If this rank alone has failed, the rest wait for it elsewhere.
    if (!meet_ranks(reply.succeeded() ? Clock::time_point::max()
                                      : Clock::now() + std::chrono::seconds(10))) {
      std::fprintf(stderr, "tesela: rank %d: %s\n", rank, reply.text().c_str());
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    if (rank == 0) write_message(replies, reply.bytes);
  }
  serve = nullptr;
  if (started == 0) MPI_Finalize();
}

}  // namespace tesela::bench
