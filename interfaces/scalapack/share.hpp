#pragma once

#include <mpi.h>

#include <cstddef>

#include <tesela/grid.hpp>

#include "runtime/rect.hpp"

namespace tesela::scalapack {

using runtime::Part;
using runtime::Range;
using runtime::volume;

/// The rows, or the columns, of a sub-matrix: a stretch of an axis whose first block is on the
/// first rank. Another source rank, a short first block and an offset all just move `start`.
struct Stretch {
  Axis axis;  ///< its extent is the stretch's
  Index start = 0;

  [[nodiscard]] Index size() const { return axis.extent; }
  [[nodiscard]] int owner(Index index) const { return axis.owner(start + index); }
  [[nodiscard]] bool holds(Index index) const { return owner(index) == axis.position; }
  [[nodiscard]] Index offset_in_block() const { return start % axis.block; }
  [[nodiscard]] Index end_of_block(Index index) const {
    return runtime::round_up(start + index + 1, axis.block) - start;
  }
  /// How many of the indices before this one the rank holds, which is also its local index.
  [[nodiscard]] Index local(Index index) const {
    const auto held = [&](Index extent) {
      return Axis{extent, axis.block, axis.ranks, axis.position}.local_extent();
    };
    return held(start + index) - held(start);
  }
  [[nodiscard]] Index local_size() const { return local(size()); }
  [[nodiscard]] Stretch part(Index first, Index extent) const {
    return {{extent, axis.block, axis.ranks, axis.position}, start + first};
  }
  /// Whether each rank holds the same indices of both.
  [[nodiscard]] bool matches(const Axis& other) const {
    return axis.ranks == other.ranks &&
           (axis.ranks == 1 ||
            (axis.block == other.block && start % (axis.block * axis.ranks) == 0));
  }
};

/// A rank's share of a block-cyclic matrix. Ranks fill the grid by columns.
struct Share {
  std::byte* data = nullptr;
  Index ld = 1;
  std::size_t element_size = 0;
  Stretch rows;
  Stretch cols;
};

/// Copies between two layouts of a matrix over the ranks of `comm`, `strip` columns at a time.
/// With a triangle go the strips' diagonal blocks, whole. Collective.
void redistribute(const Share& from, const Share& to, Part part, Index strip, MPI_Comm comm);

}  // namespace tesela::scalapack
