#include "runtime/starpu/opencl_workers.hpp"

// First, since it chooses the version of OpenCL.
#include "blas/opencl/opencl.hpp"

#include <starpu.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/counters.hpp"
#include "runtime/gpu.hpp"
#include "runtime/kernel_chain.hpp"
#include "runtime/opencl.hpp"
#include "runtime/process.hpp"
#include "runtime/share.hpp"
#include "runtime/starpu/guards/opencl.hpp"
#include "runtime/starpu/tile.hpp"

namespace tesela::runtime {
namespace {

std::vector<blas::OpenClDevice> find_devices() {
  note_resources_in_use();
  std::vector<blas::OpenClDevice> all = blas::list_opencl_devices();
  const auto kind = [](const blas::OpenClDevice& device) {
    return std::pair(device.is_cpu, device.shares_host_memory);
  };
  if (all.empty()) return all;
  const auto best = kind(std::ranges::min(all, {}, kind));
  std::vector<Gpu> cards;
  for (int k = 0; std::cmp_less(k, all.size()); ++k) {
    if (kind(all[k]) == best) cards.push_back({k, {}, all[k].memory, {}});
  }
  const Neighbours neighbours = neighbours_from_environment();
  std::vector<blas::OpenClDevice> own;
  for (const Gpu& card :
       share_of_gpus(cards, neighbours.have_own_gpus ? Neighbours() : neighbours)) {
    if (own.size() < STARPU_MAXOPENCLDEVS) own.emplace_back(all[card.device]).memory = card.memory;
  }
  return own;
}

struct Workers {
  std::mutex mutex;
  std::map<int, blas::OpenCl> by_device;
};

/// Without an event, StarPU expects the copy to be complete on return.
template <bool upload>
int copy_over_bus(void* from, unsigned from_node, void* to, unsigned to_node, cl_event* event) {
  const auto& source = *static_cast<const starpu::Replica*>(from);
  auto& target = *static_cast<starpu::Replica*>(to);
  const std::size_t bytes = static_cast<std::size_t>(source.rect.area()) * source.element_size;
  int result = 0;
  target.copy_from(source, [&] {
    (upload ? counters().bytes_to_gpus : counters().bytes_from_gpus) += static_cast<Index>(bytes);
    const cl_int status =
        upload ? starpu_opencl_copy_ram_to_opencl(source.buffer.data, from_node,
                                                  reinterpret_cast<cl_mem>(target.buffer.data),
                                                  to_node, bytes, 0, event, &result)
               : starpu_opencl_copy_opencl_to_ram(reinterpret_cast<cl_mem>(source.buffer.data),
                                                  from_node, target.buffer.data, to_node, bytes, 0,
                                                  event, &result);
    blas::check_opencl(status, "a copy to or from a device");
  });
  return result;
}

template <bool upload>
int copy_and_wait(void* from, unsigned from_node, void* to, unsigned to_node) {
  return copy_over_bus<upload>(from, from_node, to, to_node, nullptr);
}

}  // namespace

std::vector<opencl::Device> opencl::list() {
  if (resources_are_gone()) return {};
  std::vector<Device> devices;
  for (const blas::OpenClDevice& device : starpu::own_opencl_devices()) {
    const double usable = gpu::share_for_tiles * static_cast<double>(device.memory);
    devices.push_back({device.name, static_cast<std::size_t>(usable), device.largest_array,
                       !device.is_cpu && !device.shares_host_memory});
  }
  return devices;
}

namespace starpu {

const std::vector<blas::OpenClDevice>& own_opencl_devices() {
  static const auto& devices = *new std::vector(find_devices());
  return devices;
}

starpu_data_copy_methods OpenClWorkers::with_copies(const starpu_data_copy_methods* others) {
  starpu_data_copy_methods methods = *others;
  methods.ram_to_opencl_async = copy_over_bus<true>;
  methods.opencl_to_ram_async = copy_over_bus<false>;
  methods.ram_to_opencl = copy_and_wait<true>;
  methods.opencl_to_ram = copy_and_wait<false>;
  return methods;
}

void OpenClWorkers::enable(starpu_codelet& codelet, void (*body)(void**, void*)) {
  codelet.opencl_funcs[0] = body;
  codelet.opencl_flags[0] = STARPU_OPENCL_ASYNC;
}

void OpenClWorkers::run(const Task& task, std::span<const Buffer> buffers) {
  const int number = starpu_worker_get_devid(starpu_worker_get_id());
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  starpu_opencl_get_context(number, &context);
  starpu_opencl_get_queue(number, &queue);
  auto& workers = per_process<Workers>();
  std::unique_lock lock(workers.mutex);
  blas::OpenCl& device =
      workers.by_device.try_emplace(number, context, own_opencl_devices()[number].id, queue)
          .first->second;
  lock.unlock();
  dynamic_cast<const KernelChain&>(task).run(device, buffers);
}

void OpenClWorkers::release() {
  auto& workers = per_process<Workers>();
  const std::scoped_lock lock(workers.mutex);
  workers.by_device.clear();
}

}  // namespace starpu
}  // namespace tesela::runtime
