#include <tesela/elementwise.hpp>

#include "perf/bench/random.hpp"
#include "perf/profile/gpu_memory.hpp"
#include "perf/profile/parts.hpp"
#include "perf/profile/team.hpp"

namespace tesela::profile {
namespace {

constexpr Index column = 2048;
constexpr double enough_seconds = 0.06;

/// Whole columns, and more than a GPU's cache holds unless memory or time is short.
std::vector<double> payload(const Gpu& gpu, const Budget& budget) {
  const double bytes = std::min(static_cast<double>(gpu.memory) / 8, 2e8 * budget.left());
  const auto columns = static_cast<Index>(bytes / column / sizeof(double));
  std::vector<double> entries(column * std::clamp<Index>(columns, 64, 8192));
  for (Index i = 0; i < std::ssize(entries); ++i) entries[i] = bench::random_entry<double>(0, i, 0);
  return entries;
}

/// One direction of a link.
struct Route {
  Link link;
  std::function<cudaError_t(std::size_t bytes, cudaStream_t)> copy;
};

/// Times routes at once. Each has a thread, since a copy of pageable memory blocks its caller.
void time_routes(Profile& profile, const Gpu& gpu, const std::vector<Route>& routes, Index bytes,
                 Allowance allowance) {
  const auto time_size = [&](Index size, Allowance share) {
    return Team().run(std::ssize(routes), [&](Index member, const Meet& meet) {
      select(gpu);
      const runtime::gpu::OwnedStream stream = runtime::gpu::make_stream();
      const auto copy_and_wait = [&] {
        blas::check(routes[member].copy(size, stream.get()), "a timed copy");
        blas::check(cudaStreamSynchronize(stream.get()), "a timed copy");
      };
      meet();
      return time({copy_and_wait}, share);
    });
  };
  const std::vector<Timing> tiny = time_size(8, {allowance.usual / 8, allowance.most / 8});
  const std::vector<Timing> large = time_size(bytes, allowance);
  for (std::size_t i = 0; i < routes.size(); ++i) {
    Link link = fit(routes[i].link, tiny[i].seconds, large[i].seconds, bytes);
    link.duplex = routes.size() > 1;
    profile.links.push_back(link);
  }
}

Route plain_route(Link link, void* to, const void* from, cudaMemcpyKind kind) {
  return {std::move(link), [=](std::size_t bytes, cudaStream_t stream) {
            return cudaMemcpyAsync(to, from, bytes, kind, stream);
          }};
}

/// Whether copies from the current GPU now bypass the host.
bool reach_directly(const Gpu& from, const Gpu& to) {
  int possible = 0;
  blas::check(cudaDeviceCanAccessPeer(&possible, from.device, to.device), "asking about a peer");
  if (possible == 0) return false;
  const cudaError_t status = cudaDeviceEnablePeerAccess(to.device, 0);
  return blas::succeeded(status) || status == cudaErrorPeerAccessAlreadyEnabled;
}

}  // namespace

void measure_gpu_links(Profile& profile, int position, const Budget& budget) {
  const std::vector<Gpu> gpus = machine().gpus;
  const Gpu& gpu = gpus.at(position);
  const std::string name = gpu_name(position);
  select(gpu);
  const Allowance allowance = budget.next_of(6 + gpus.size(), enough_seconds);
  std::vector<double> source = payload(gpu, budget);
  std::vector<double> target = source;
  const PinnedMemory pinned[] = {pinned_copy(source), pinned_copy(source)};
  const DeviceMemory inbox = device_copy(source);
  const DeviceMemory outbox = device_copy(source);

  const auto measure = [&](const std::vector<Route>& routes) {
    time_routes(profile, gpu, routes, std::ssize(source) * Index{sizeof(double)}, allowance);
  };
  const auto each_way_and_both = [&](const char* mode, const void* from, void* to) {
    const Route up = plain_route({cpu_name, name, mode}, inbox.get(), from, cudaMemcpyHostToDevice);
    const Route down =
        plain_route({name, cpu_name, mode}, to, outbox.get(), cudaMemcpyDeviceToHost);
    measure({up});
    measure({down});
    measure({up, down});
  };
  each_way_and_both("pinned", pinned[0].get(), pinned[1].get());
  each_way_and_both("pageable", source.data(), target.data());
  measure(
      {plain_route({name, name, "direct"}, inbox.get(), outbox.get(), cudaMemcpyDeviceToDevice)});

  for (int other = 0; other < std::ssize(gpus); ++other) {
    if (other == position) continue;
    const Gpu& peer = gpus[other];
    select(peer);
    const DeviceMemory there = device_copy(source);
    select(gpu);
    const Link link{name, gpu_name(other), reach_directly(gpu, peer) ? "direct" : "through host"};
    measure({{link, [&](std::size_t bytes, cudaStream_t stream) {
                return cudaMemcpyPeerAsync(there.get(), peer.device, outbox.get(), gpu.device,
                                           bytes, stream);
              }}});
  }
}

void measure_gpu_runtime(Profile& profile, int position, const Budget& budget) {
  const Gpu gpu = machine().gpus.at(position);
  const std::string name = gpu_name(position);
  select(gpu);
  const Allowance allowance = budget.next_of(8, enough_seconds);
  std::vector<double> entries = payload(gpu, budget);
  const DeviceMemory memory = device_copy(entries);
  const auto on_gpu = [&](Index rows, Index cols) {
    return Matrix<double>::on_device(static_cast<double*>(memory.get()), rows, cols, rows);
  };

  // Pageable memory, the way that the library's own calls move it.
  const auto staged = [&](const Link& link) {
    const auto time_shape = [&](Index rows, Index cols) {
      Matrix<double> from = Matrix<double>::on_host(entries.data(), rows, cols, rows);
      Matrix<double> to = on_gpu(rows, cols);
      if (link.to == cpu_name) std::swap(from, to);
      return time({[&] { copy(from, to); }}, allowance).seconds;
    };
    const Index count = std::ssize(entries);
    profile.links.push_back(
        fit(link, time_shape(1, 1), time_shape(column, count / column), count * 8));
  };
  Settings through_runtime = settings();
  through_runtime.direct_below = 0;
  through_runtime.tile.reset();
  const ScopedSettings scope(through_runtime);
  staged({cpu_name, name, "staged"});
  staged({name, cpu_name, "staged"});
  measure_overheads(profile, name, on_gpu(256, 512), allowance);
}

}  // namespace tesela::profile
