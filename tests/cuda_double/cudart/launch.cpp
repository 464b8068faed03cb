// Kernel launches, and the undocumented entry points that nvcc's generated code calls.

#include <cstdint>
#include <unordered_map>

#include "tests/cuda_double/core/streams.hpp"
#include "tests/cuda_double/cudart/entry.hpp"
#include "tests/cuda_double/cudart/functors.hpp"

using namespace cuda_double;

namespace {

struct Registration {
  std::string symbol;
  Kernel kernel = nullptr;  ///< found at the first launch
};

auto& registrations = immortal<std::unordered_map<const void*, Registration>>();

/// What `<<<...>>>` hands to the kernel's host stub.
thread_local struct {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
} configuration;

void require_geometry(dim3 grid, dim3 block, std::int64_t rows) {
  require(grid.x > 0 && grid.y > 0 && block.x > 0 && block.y > 0, "the launch is empty");
  require(grid.z == 1 && block.z == 1, "a third dimension would run each index pair again");
  require(std::uint64_t{block.x} * block.y <= most_threads_per_block, "a block has more than ",
          most_threads_per_block, " threads");
  require(grid.x <= most_blocks_x && grid.y <= most_blocks_y, "the grid has too many blocks");
  require(std::int64_t{grid.x} * block.x >= rows, "the grid does not cover all ", rows, " rows");
}

Registration& registration_of(const void* function) {
  const auto found = registrations.find(function);
  require(found != registrations.end(), "the function is not a registered kernel");
  return found->second;
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return runtime_call(__func__, cudaErrorNoKernelImageForDevice, [&] {
    registration_of(func);
    *attr = {};
    attr->maxThreadsPerBlock = most_threads_per_block;
  });
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                             size_t sharedMem, cudaStream_t stream) {
  return runtime_call(__func__, cudaErrorNoKernelImageForDevice, [&] {
    Registration& registration = registration_of(func);
    if (!registration.kernel) registration.kernel = find_kernel(registration.symbol);
    require(sharedMem == 0, "the double has no shared memory");
    require_geometry(gridDim, blockDim, *static_cast<std::int64_t*>(args[0]));
    Operands operands;
    auto body = registration.kernel(args, operands);
    enqueue(launch_stream(stream), std::move(body), std::move(operands));
  });
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }

// The double loads no device code, so a module has nothing to set up or release.
void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

// Further arguments describe launch bounds, which nvcc leaves null.
void __cudaRegisterFunction(void** /*module*/, const char* stub, char* /*device_function*/,
                            const char* symbol, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  const std::scoped_lock lock(state_mutex());
  registrations[stub] = {symbol};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
