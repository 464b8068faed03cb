#pragma once

#include <vector>

#include "blas/opencl/opencl.hpp"

namespace tesela::runtime::starpu {

/// Those that StarPU is shown. Found once, since it keeps its list from one start to the next.
const std::vector<blas::OpenClDevice>& own_opencl_devices();

}  // namespace tesela::runtime::starpu
