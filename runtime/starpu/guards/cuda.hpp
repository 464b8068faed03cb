#pragma once

namespace tesela::runtime::starpu {

/// Whether StarPU's latest choice of a GPU on this thread failed, so that another may be current.
bool is_astray();

}  // namespace tesela::runtime::starpu
