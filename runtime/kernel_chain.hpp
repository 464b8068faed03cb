#pragma once

#include <array>
#include <vector>

#include "blas/sparse.hpp"
#include "runtime/task.hpp"

namespace tesela::runtime {

/// A task that launches sparse kernels one after another. On a device they cost no round trip.
class KernelChain final : public Task {
public:
  static constexpr int no_operand = -1;

  struct Link {
    blas::sparse::Launch launch;
    /// Whose address each argument gets.
    std::array<int, std::tuple_size_v<decltype(launch.arguments)>> operands{};
  };

  void run(blas::Cpu& cpu, std::span<const Buffer> buffers) const override { run_on(cpu, buffers); }
  void run(blas::Cuda& cuda, std::span<const Buffer> buffers) const override {
    if constexpr (TESELA_CUDA != 0) run_on(cuda, buffers);
  }
  void run(blas::OpenCl& opencl, std::span<const Buffer> buffers) const {
    if constexpr (TESELA_OPENCL != 0) run_on(opencl, buffers);
  }

  std::vector<Link> links;

private:
  void run_on(auto& device, std::span<const Buffer> buffers) const {
    for (Link link : links) {
      for (std::size_t k = 0; k < link.operands.size(); ++k) {
        if (link.operands[k] != no_operand)
          link.launch.arguments[k].data = buffers[link.operands[k]].data;
      }
      blas::sparse::launch(device, link.launch);
    }
  }
};

}  // namespace tesela::runtime
