#include <starpu.h>

#include "runtime/starpu/gpu_workers.hpp"

namespace tesela::runtime::starpu {

const starpu_data_copy_methods* GpuWorkers::copy_methods() {
  static const starpu_data_copy_methods none{};
  return &none;
}

void GpuWorkers::run(const Task& /*task*/, std::span<const Buffer> /*buffers*/) {
  throw Error("this build of Tesela has no CUDA");
}

void GpuWorkers::release() {}

}  // namespace tesela::runtime::starpu
