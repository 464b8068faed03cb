#include "runtime/starpu/gpu_workers.hpp"

#include <starpu.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "blas/cuda/cuda.hpp"
#include "runtime/counters.hpp"
#include "runtime/cuda/staging.hpp"
#include "runtime/gpu.hpp"
#include "runtime/process.hpp"
#include "runtime/starpu/guards/cuda.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/starpu/tile.hpp"
#include "runtime/trace.hpp"

namespace tesela::runtime::starpu {
namespace {

constexpr int most_staging_threads = 8;

struct Device {
  std::array<std::optional<blas::Cuda>, Scheduler::workers_per_gpu> workers;
  std::optional<gpu::Staging> up;
  std::optional<gpu::Staging> down;
};

struct State {
  std::mutex mutex;
  std::optional<gpu::Crew> crew;
  std::map<int, Device> devices;
};

gpu::Staging& staging(int device, cudaMemcpyKind direction) {
  auto& state = per_process<State>();
  const std::scoped_lock lock(state.mutex);
  if (!state.crew)
    state.crew.emplace(
        std::min(static_cast<int>(starpu_cpu_worker_get_count()), most_staging_threads));
  Device& own = state.devices[device];
  std::optional<gpu::Staging>& found = direction == cudaMemcpyHostToDevice ? own.up : own.down;
  if (!found) found.emplace(direction, *state.crew);
  return *found;
}

/// Asked on a worker, since asking opens the thread's current GPU.
bool is_pinned(const Replica& tile) {
  const Buffer last =
      tile.buffer.at(tile.rect.rows.size() - 1, tile.rect.cols.size() - 1, tile.element_size);
  return gpu::is_pinned(tile.buffer.data) && gpu::is_pinned(last.data);
}

/// Ends the span when the stream gets here.
void trace_on(cudaStream_t stream, trace::Span span) {
  auto queued = std::make_unique<trace::Span>(std::move(span));
  const auto add = [](void* argument) {
    trace::add(*std::unique_ptr<trace::Span>(static_cast<trace::Span*>(argument)));
  };
  blas::check(cudaLaunchHostFunc(stream, add, queued.get()), "tracing a copy");
  std::ignore = queued.release();
}

/// Has `queue` put a tile's copy on a stream. Without one, StarPU expects it to be complete on
/// return.
int copy_tile(const Replica& source, Replica& target, cudaStream_t stream, const auto& queue) {
  const bool queued = target.copy_from(source, [&] {
    if (is_astray()) throw Error("a tile's GPU could not be selected");
    queue(stream != nullptr ? stream : cudaStreamPerThread);
    if (stream == nullptr)
      blas::check(cudaStreamSynchronize(cudaStreamPerThread), "copying a tile");
  });
  // Chunks that were queued must not outlive the call.
  if (!queued && source.has_entries()) blas::succeeded(cudaDeviceSynchronize());
  return stream != nullptr ? -EAGAIN : 0;
}

template <cudaMemcpyKind direction>
int copy_over_bus(void* from, unsigned from_node, void* to, unsigned to_node, cudaStream_t stream) {
  constexpr bool upload = direction == cudaMemcpyHostToDevice;
  const Replica& source = *static_cast<const Replica*>(from);
  Replica& target = *static_cast<Replica*>(to);
  return copy_tile(source, target, stream, [&](cudaStream_t queue) {
    const Replica& host = upload ? source : target;
    const Replica& device = upload ? target : source;
    const Index bytes = host.rect.area() * static_cast<Index>(host.element_size);
    const int number = starpu_memory_node_get_devid(upload ? to_node : from_node);
    (upload ? counters().bytes_to_gpus : counters().bytes_from_gpus) += bytes;
    const auto start = trace::Clock::now();
    staging(number, direction)
        .copy(
            {host.buffer, device.buffer, host.rect, host.live, host.element_size, is_pinned(host)},
            queue);
    if (trace::enabled()) {
      trace_on(queue, {"transfer", "GPU " + std::to_string(number) + (upload ? " in" : " out"),
                       start, 0, host.rect.cols.begin, bytes});
    }
  });
}

int copy_between_gpus(void* from, unsigned from_node, void* to, unsigned to_node,
                      cudaStream_t stream) {
  const Replica& source = *static_cast<const Replica*>(from);
  Replica& target = *static_cast<Replica*>(to);
  return copy_tile(source, target, stream, [&](cudaStream_t queue) {
    gpu::copy_to_peer(source.buffer, starpu_memory_node_get_devid(from_node), target.buffer,
                      starpu_memory_node_get_devid(to_node), source.rect, source.element_size,
                      queue);
  });
}

template <auto copy>
int synchronously(void* from, unsigned from_node, void* to, unsigned to_node) {
  return copy(from, from_node, to, to_node, nullptr);
}

}  // namespace

const starpu_data_copy_methods* GpuWorkers::copy_methods() {
  static const starpu_data_copy_methods methods = [] {
    starpu_data_copy_methods made{};
    made.ram_to_cuda_async = copy_over_bus<cudaMemcpyHostToDevice>;
    made.cuda_to_ram_async = copy_over_bus<cudaMemcpyDeviceToHost>;
    made.cuda_to_cuda_async = copy_between_gpus;
    made.ram_to_cuda = synchronously<copy_over_bus<cudaMemcpyHostToDevice>>;
    made.cuda_to_ram = synchronously<copy_over_bus<cudaMemcpyDeviceToHost>>;
    made.cuda_to_cuda = synchronously<copy_between_gpus>;
    return made;
  }();
  return &methods;
}

void GpuWorkers::run(const Task& task, std::span<const Buffer> buffers) {
  const int id = starpu_worker_get_id();
  auto& state = per_process<State>();
  std::unique_lock lock(state.mutex);
  std::optional<blas::Cuda>& worker =
      state.devices[starpu_worker_get_devid(id)].workers.at(starpu_worker_get_subworkerid(id));
  lock.unlock();
  if (!worker) worker.emplace().use(starpu_cuda_get_local_stream());
  task.run(*worker, buffers);
}

void GpuWorkers::release() {
  auto& state = per_process<State>();
  const std::scoped_lock lock(state.mutex);
  while (!state.devices.empty()) {
    blas::succeeded(cudaSetDevice(state.devices.begin()->first));
    state.devices.erase(state.devices.begin());
  }
  state.crew.reset();
}

}  // namespace tesela::runtime::starpu
