#pragma once

#include <span>

#include "runtime/task.hpp"

struct starpu_data_copy_methods;

namespace tesela::runtime::starpu {

/// The library handles and staging rings of StarPU's CUDA workers, while they run.
class GpuWorkers {
public:
  /// How StarPU moves a `Replica` to, from and between GPUs.
  static const starpu_data_copy_methods* copy_methods();

  /// Queues the kernels of the calling worker's task.
  static void run(const Task& task, std::span<const Buffer> buffers);

  /// Frees it all, once the workers are idle for good, and before StarPU destroys their streams.
  static void release();
};

}  // namespace tesela::runtime::starpu
