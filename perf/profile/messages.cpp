#include <mpi.h>

#include <vector>

#include "perf/bench/cluster_mpi.hpp"
#include "perf/profile/parts.hpp"

namespace tesela::profile {
namespace {

constexpr int large_bytes = 4 << 20;

/// What rank 0 asks of its partner. No bytes end the exchanges.
struct Order {
  int bytes = 0;
  int duplex = 0;
};

class Partner {
public:
  explicit Partner(int rank) : rank_(rank) {}

  void lead(Profile& profile, const std::string& place, const Budget& budget) {
    for (const int duplex : {0, 1}) {
      const double tiny = one_way({8, duplex}, budget);
      const double large = one_way({large_bytes, duplex}, budget);
      profile.links.push_back(fit({place, place, "mpi", duplex != 0}, tiny, large, large_bytes));
    }
    const Order end;
    MPI_Send(&end, 2, MPI_INT, rank_, 0, MPI_COMM_WORLD);
  }

  void follow() {
    for (Order order;;) {
      MPI_Recv(&order, 2, MPI_INT, rank_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (order.bytes == 0) return;
      exchange(order, false);
    }
  }

private:
  /// Enough that the order itself hardly counts.
  static int round_trips(Order order) { return order.bytes == large_bytes ? 1 : 32; }

  double one_way(Order order, const Budget& budget) {
    const auto run = [&] {
      MPI_Send(&order, 2, MPI_INT, rank_, 0, MPI_COMM_WORLD);
      exchange(order, true);
    };
    return time({run}, budget.next_of(8, 0.05)).seconds / (2 * round_trips(order));
  }

  void exchange(Order order, bool sends_first) {
    for (int leg = 0; leg < 2 * round_trips(order); ++leg) {
      const bool my_turn = (leg % 2 == 0) == sends_first;
      const int to = order.duplex != 0 || my_turn ? rank_ : MPI_PROC_NULL;
      const int from = order.duplex != 0 || !my_turn ? rank_ : MPI_PROC_NULL;
      MPI_Sendrecv(outbox_.data(), order.bytes, MPI_BYTE, to, 1, inbox_.data(), order.bytes,
                   MPI_BYTE, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }

  int rank_;
  std::vector<char> outbox_ = std::vector<char>(large_bytes, 1);
  std::vector<char> inbox_ = std::vector<char>(large_bytes);
};

}  // namespace

void wait_for_ranks() { bench::meet_ranks(); }

void measure_messages(Profile& profile, const Budget& budget) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int first_on_host = 0;
  MPI_Allreduce(&rank, &first_on_host, 1, MPI_INT, MPI_MIN, host);
  MPI_Comm_free(&host);

  // Rank 0's partners are the first rank on its own host, and the first on another.
  for (const bool near : {true, false}) {
    int partner = rank > 0 && (first_on_host == 0) == near ? rank : size;
    MPI_Allreduce(MPI_IN_PLACE, &partner, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (partner == size) continue;
    if (rank == 0) Partner(partner).lead(profile, near ? "rank" : "node", budget);
    if (rank == partner) Partner(0).follow();
    wait_for_ranks();
  }
}

}  // namespace tesela::profile
