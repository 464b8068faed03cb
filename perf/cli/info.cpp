#include "perf/cli/info.hpp"

#include <fmt/core.h>

#include <tesela/machine.hpp>

#include "perf/cli/json.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr const char* gpu_kernels = "cuBLAS and cuSOLVER";

std::string info_text(const Machine& machine) {
  const auto with = [](int option) { return option != 0 ? "yes" : "no"; };
  std::string text = labelled("version", TESELA_VERSION);
  text += labelled("built with", fmt::format("CUDA {}, OpenCL {}, MPI {}", with(TESELA_CUDA),
                                             with(TESELA_OPENCL), with(TESELA_MPI)));
  text += labelled("integers", "32-bit in the drop-in libraries, 64-bit in the C and C++ APIs");
  text += labelled("CPU cores", std::to_string(machine.cores));
  text += labelled("CPU kernels", machine.cpu_kernels);
  text += labelled("CPU tasks", fmt::format("tiles up to {} wide, and {:.1f} MFLOP or more",
                                            machine.tuning.widest_tile,
                                            static_cast<double>(machine.tuning.task_flops) / 1e6));
  for (const Gpu& gpu : machine.gpus) {
    text += labelled(fmt::format("GPU {}", gpu.device),
                     fmt::format("{}, {:.0f} MiB for tiles", gpu.name,
                                 static_cast<double>(gpu.memory) / mebibyte));
  }
  return text +
         (machine.gpus.empty() ? labelled("GPUs", "none") : labelled("GPU kernels", gpu_kernels));
}

std::string info_json(const Machine& machine) {
  Json gpus = Json::array();
  for (const Gpu& gpu : machine.gpus) {
    gpus.push_back({{"device", gpu.device},
                    {"name", gpu.name},
                    {"memory_bytes", gpu.memory},
                    {"kernels", gpu_kernels}});
  }
  return dump(json_report(
      "tesela-info",
      {{"version", TESELA_VERSION},
       {"build",
        {{"cuda", TESELA_CUDA != 0}, {"opencl", TESELA_OPENCL != 0}, {"mpi", TESELA_MPI != 0}}},
       {"integer_bits", {{"drop_in", 32}, {"api", 64}}},
       {"cpu",
        {{"cores", machine.cores},
         {"kernels", machine.cpu_kernels},
         {"widest_tile", machine.tuning.widest_tile},
         {"task_flops", machine.tuning.task_flops}}},
       {"gpus", gpus}}));
}

}  // namespace

void run_info(const Ranks& ranks, bool json) {
  // Making the grid divides a host's devices among its ranks.
  const Grid grid = ranks.grid();
  if (ranks.is_root()) print_text(json ? info_json(machine()) : info_text(machine()), stdout);
}

}  // namespace tesela::cli
