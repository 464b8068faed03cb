#pragma once

#include <memory>

#include "blas/cpu/team.hpp"
#include "runtime/plan.hpp"
#include "runtime/steered_executor.hpp"

namespace tesela::runtime::starpu {

/// Starts the workers if they are not running.
std::unique_ptr<SteeredExecutor> make_executor(const Plan& plan, const Grid& grid,
                                               Outcome& outcome);

/// The calling thread and the idle CPU workers, which it starts too. Each part adds 1 to `tasks`.
std::unique_ptr<blas::Team> make_team(Index& tasks);

}  // namespace tesela::runtime::starpu
