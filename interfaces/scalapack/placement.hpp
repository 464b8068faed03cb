#pragma once

#include <optional>
#include <vector>

#include <tesela/grid.hpp>

#include "interfaces/scalapack/arguments.hpp"
#include "interfaces/scalapack/context.hpp"
#include "interfaces/scalapack/routine.hpp"
#include "runtime/kernel.hpp"

namespace tesela::scalapack {

/// What a routine says about a call.
struct Work {
  /// LU and QR factor each block column on one rank.
  enum class Panels : char { none, lu, qr };

  double flops = 0;
  Index order = 0;  ///< the extent that block columns divide
  Panels panels = Panels::none;
};

using runtime::real_flops;

/// The layout that a call is computed in. Operands that have another are copied.
struct Placement {
  Grid grid;
  Index block = 1;

  /// The layout of a share, without its array.
  [[nodiscard]] Share of(const Share& share) const;
  [[nodiscard]] bool suits(const Share& share) const;
};

/// Whether a call has too little work for Tesela. It sends no message.
bool is_small(const Work& work, int ranks);

/// Collective, like `objection`; all ranks get the same answer.
Placement place(const Work& work, const std::vector<Operand>& operands, Context& context);

/// Why the application's ScaLAPACK is the better choice, if it is.
std::optional<Path> objection(const Work& work, const std::vector<Operand>& operands,
                              const Placement& placement, Context& context);

}  // namespace tesela::scalapack
