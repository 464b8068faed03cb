// Deals a benchmark's operands out to a grid of ranks, and fetches the results.

#include <array>
#include <vector>

#include <tesela/mpi.hpp>

#include "perf/bench/cluster.hpp"

namespace tesela::bench {
namespace {

/// A committed MPI type.
class Datatype {
public:
  /// A run of bytes, such as a column.
  explicit Datatype(std::size_t bytes) {
    MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
  }
  /// A rank's entries within the whole matrix.
  Datatype(const Distribution& dealt, int rank, Type scalar) {
    const std::array ranks{dealt.grid.rows(), dealt.grid.cols()};
    const std::array sizes{static_cast<int>(dealt.rows.extent),
                           static_cast<int>(dealt.cols.extent)};
    const std::array blocks{static_cast<int>(dealt.rows.block), static_cast<int>(dealt.cols.block)};
    const std::array<int, 2> cyclic{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
    // MPI numbers a grid by rows, and Tesela by columns.
    const int by_rows = rank % ranks[0] * ranks[1] + rank / ranks[0];
    MPI_Type_create_darray(dealt.grid.size(), by_rows, 2, sizes.data(), cyclic.data(),
                           blocks.data(), ranks.data(), MPI_ORDER_FORTRAN,
                           Datatype(scalar_size(scalar)), &type_);
    MPI_Type_commit(&type_);
  }
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype() { MPI_Type_free(&type_); }

  operator MPI_Datatype() const { return type_; }

private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

class GridTeam : public Team {
public:
  explicit GridTeam(GridShape shape) : grid_(make_grid(MPI_COMM_WORLD, shape.rows, shape.cols)) {}

  [[nodiscard]] bool is_root() const override { return grid_.rank() == 0; }

  [[nodiscard]] double longest(double seconds) const override {
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
  }

  [[nodiscard]] Array place(const Array& original, const Operand& operand,
                            const Problem& problem) const override {
    if (operand.content == Content::pivots || operand.content == Content::tau) {
      Array whole(original.type, operand.rows, 1, Memory::host);
      if (is_root()) whole.assign(original);
      MPI_Bcast(whole.data.get(), 1, Datatype(whole.bytes()), 0, MPI_COMM_WORLD);
      return whole;
    }
    const Axis rows{operand.rows, problem.block, grid_.rows(), grid_.rank() % grid_.rows()};
    const Axis cols{operand.cols, problem.block, grid_.cols(), grid_.rank() / grid_.rows()};
    Array share(original.type, rows.local_extent(), cols.local_extent(), Memory::host);
    share.distribution = std::make_shared<Distribution>(Distribution{grid_, rows, cols});
    exchange(share, original, Way::out);
    return share;
  }

  void fetch(const Array& operand, const Array& result) const override {
    if (operand.distribution) exchange(operand, result, Way::back);
    if (!operand.distribution && is_root()) result.assign(operand);
  }

private:
  enum class Way : char { out, back };

  /// Between the root's whole matrix and every rank's share.
  void exchange(const Array& share, const Array& whole, Way way) const {
    const auto start = [](bool sending, const Array& array, Index count, const Datatype& type,
                          int rank) {
      MPI_Request request = MPI_REQUEST_NULL;
      const auto items = static_cast<int>(count);
      if (sending) MPI_Isend(array.data.get(), items, type, rank, 0, MPI_COMM_WORLD, &request);
      if (!sending) MPI_Irecv(array.data.get(), items, type, rank, 0, MPI_COMM_WORLD, &request);
      return request;
    };
    const Datatype column(share.rows * scalar_size(share.type));
    std::vector requests{start(way == Way::back, share, share.cols, column, 0)};
    for (int rank = 0; is_root() && rank < grid_.size(); ++rank) {
      const Datatype entries(*share.distribution, rank, share.type);
      requests.push_back(start(way == Way::out, whole, 1, entries, rank));
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  Grid grid_;
};

}  // namespace

std::shared_ptr<const Team> make_grid_team(GridShape shape) {
  return std::make_shared<GridTeam>(shape);
}

}  // namespace tesela::bench
