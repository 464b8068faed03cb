#include "interfaces/scalapack/placement.hpp"

#include <algorithm>

#include <tesela/matrix.hpp>

#include "interfaces/io/memory_limits.hpp"

namespace tesela::scalapack {
namespace {

/// Each rank needs the work of a Cholesky factorization of this order.
constexpr Index default_direct_below = 1000;

// What a call must compute for each byte that it copies. Cores save a part of ScaLAPACK's time,
// and GPUs nearly all of it.
constexpr double flops_per_copied_byte_on_cores = 50;
constexpr double flops_per_copied_byte_on_gpus = 10;

/// Narrower blocks do not fill the register tiles of a core.
constexpr Index block_step = 48;
constexpr Index least_block = 2 * block_step;

/// With fewer block columns for each rank, the ranks wait for one another's panels.
constexpr Index panels_per_rank = 2;

bool is_forced() { return settings().direct_below == 0; }

/// Whole block columns make the largest tasks and need no messages to swap rows.
int grid_rows_for(int ranks) {
  int rows = 1;
  for (int more = 2; 4 * more * more <= ranks; ++more) rows = ranks % more == 0 ? more : rows;
  return rows;
}

Index best_block(const Work& work, const Grid& grid, bool on_gpus) {
  const Index block =
      Matrix<double>::unallocated(work.order, work.order, grid).layout().distribution->cols.block;
  if (on_gpus || settings().tile || work.panels == Work::Panels::none) return block;
  // The width of QR's panels costs extra flops.
  const Index widest = std::min(work.panels == Work::Panels::qr ? block / 2 : block,
                                work.order / (panels_per_rank * grid.size()));
  return std::max(widest / block_step * block_step, least_block);
}

double bytes_of(const Operand& operand, Index rows, Index cols) {
  return volume(rows, cols, operand.share.element_size);
}

/// Linux grants memory that it does not have, and later kills the process that touches it.
bool has_room_for(double bytes, int ranks_on_host) {
  const double room = std::min(
      io::free_on_host(), io::control_group_limit() - ranks_on_host * io::memory_in_use().resident);
  return ranks_on_host * bytes <= 0.8 * room;
}

}  // namespace

Share Placement::of(const Share& share) const {
  return {nullptr,
          1,
          share.element_size,
          {{share.rows.size(), block, grid.rows(), grid.rank() % grid.rows()}},
          {{share.cols.size(), block, grid.cols(), grid.rank() / grid.rows()}}};
}

bool Placement::suits(const Share& share) const {
  const Share wanted = of(share);
  return share.rows.matches(wanted.rows.axis) && share.cols.matches(wanted.cols.axis);
}

bool is_small(const Work& work, int ranks) {
  const Index order = settings().direct_below.value_or(default_direct_below);
  return work.flops < volume(ranks, order, order, order) / 3;
}

Placement place(const Work& work, const std::vector<Operand>& operands, Context& context) {
  if (context.size() == 1) return {};
  const Grid& grid = context.grid(grid_rows_for(context.size()));
  Placement best{grid, best_block(work, grid, context.has_gpus())};

  const Share& largest = std::ranges::max_element(operands, {}, [](const Operand& operand) {
                           return std::pair(operand.share.rows.size() * operand.share.cols.size(),
                                            operand.access != Access::read);
                         })->share;
  const Axis& rows = largest.rows.axis;
  const Axis& cols = largest.cols.axis;
  const Index block = cols.ranks > 1 ? cols.block : rows.block;
  // Tasks take one tile, and where grid rows divide the columns that is only one block.
  const bool is_large = block >= (rows.ranks == 1 ? best.block / 2 : best.block);
  const bool swaps_cheaply = work.panels == Work::Panels::none || rows.ranks <= cols.ranks;
  if (!is_large || !swaps_cheaply || block > 4 * best.block) return best;
  const Placement given{context.grid(rows.ranks), block};
  return given.suits(largest) ? given : best;
}

std::optional<Path> objection(const Work& work, const std::vector<Operand>& operands,
                              const Placement& placement, Context& context) {
  if (context.size() == 1) return {};
  double copied = 0;
  double allocated = 0;
  for (const Operand& operand : operands) {
    if (placement.suits(operand.share)) continue;
    const Share copy = placement.of(operand.share);
    copied += bytes_of(operand, copy.rows.size(), copy.cols.size()) *
              (operand.access == Access::update ? 2 : 1) / (operand.part == Part::all ? 1 : 2);
    allocated += bytes_of(operand, copy.rows.local_size(), copy.cols.local_size());
  }
  if (!is_forced()) {
    const bool on_gpus = context.has_gpus();
    const double worth = on_gpus ? flops_per_copied_byte_on_gpus : flops_per_copied_byte_on_cores;
    if (work.flops < worth * copied) return Path::thin;
    if (!on_gpus && work.panels != Work::Panels::none &&
        work.order < panels_per_rank * placement.block * context.size()) {
      return Path::narrow;
    }
  }
  if (copied > 0 && !context.on_all(has_room_for(allocated, context.ranks_on_host())))
    return Path::memory;
  return {};
}

}  // namespace tesela::scalapack
