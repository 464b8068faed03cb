#pragma once

#include <mpi.h>

#include <chrono>
#include <thread>

namespace tesela::bench {

/// A barrier that sleeps, where MPI's would spin against what is being timed. False if some rank
/// has not come by the deadline.
inline bool meet_ranks(
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max()) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int met = 0; MPI_Test(&request, &met, MPI_STATUS_IGNORE), met == 0;) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace tesela::bench
