#include "runtime/router.hpp"

#include <algorithm>
#include <complex>

#include "runtime/kernel.hpp"
#include "runtime/replay.hpp"

namespace tesela::runtime {
namespace {

/// For a copy: the GPU whose turn it is, if the plan has any.
constexpr int any_gpu = 0;

template <class T>
std::unique_ptr<Task> copy_as(const Window& from, const Window& to) {
  return std::make_unique<KernelTask<Copy<T>>>(Tiled<T>{from}, Tiled<T>{to});
}

/// A copy does not care what the bytes mean.
std::unique_ptr<Task> copy_task(const Window& from, const Window& to) {
  switch (to.tiling->element_size) {
    case sizeof(float):
      return copy_as<float>(from, to);
    case sizeof(double):
      return copy_as<double>(from, to);
    default:
      return copy_as<std::complex<double>>(from, to);
  }
}

Window workspace_like(const Window& window, Owner owner) {
  return make_workspace(window.rect.rows.size(), window.rect.cols.size(),
                        window.tiling->element_size, owner);
}

bool is_on(const Window& piece, int rank) {
  const int owner = piece.owner().rank;
  return owner == rank || owner == Owner::every_rank;
}

bool is_in_one_tile(const Operand& operand) {
  return operand.window.tiling->pieces(operand.window.rect).size() == 1;
}

}  // namespace

void Router::submit(std::unique_ptr<Task> task) {
  // A new workspace has no value to fetch.
  for (Operand& operand : task->operands) {
    Tiling& tiling = *operand.window.tiling;
    if (tiling.workspace && operand.writes() && !std::exchange(tiling.written, true))
      operand.access = Access::write;
  }
  const Place place = place_of(*task);
  if (!concerns_us(*task, place.owner.rank)) return;

  std::vector<std::pair<Window, Window>> scatters;
  for (Operand& operand : task->operands) {
    if (plan_.in_place && ranks_ == 1 && plan_.gpus.empty()) break;
    const std::vector<Rect> pieces = operand.window.tiling->pieces(operand.window.rect);
    if (usable(operand, pieces, place)) continue;
    const Window gathered = gather(operand, pieces, place);
    if (operand.writes()) scatters.emplace_back(gathered, operand.window);
    operand.window = gathered;
  }
  execute(std::move(task), place);
  for (const auto& [gathered, window] : scatters) scatter(gathered, window, place.priority);
}

void Router::share(const Window& window) { shared_.push_back({window, {}, {}}); }

void Router::unshare() { shared_.pop_back(); }

/// A task runs with the operand that would cost most to move.
Router::Place Router::place_of(const Task& task) const {
  const auto weight = [](const Operand& operand) {
    const auto bytes = static_cast<double>(operand.window.bytes());
    return std::pair(operand.window.owner().rank != Owner::every_rank,
                     operand.writes() ? 4 * bytes + 1 : bytes);
  };
  const Owner owner = std::ranges::max_element(task.operands, {}, weight)->window.owner();
  return {owner, gpu_for(task, owner), task.priority};
}

int Router::gpu_for(const Task& task, Owner owner) const {
  if (plan_.gpus.empty() || task.role == Role::host) return Task::cores;
  const int gpu = plan_.gpus[static_cast<std::size_t>(owner.turn) % plan_.gpus.size()];
  // StarPU would wait for ever on a task that cannot fit.
  constexpr std::size_t least_buffer = 256;  // what the smallest tile takes on a GPU
  std::size_t bytes = 0;
  for (const Operand& operand : task.operands) {
    const Window& window = operand.window;
    const Tiling& tiling = *window.tiling;
    if (tiling.device == devices_[gpu]) continue;
    const std::vector<Rect> pieces = tiling.pieces(window.rect);
    Index largest_tile = 0;
    for (const Rect& piece : pieces) {
      largest_tile =
          std::max(largest_tile, tiling.tile_at(piece.rows.begin, piece.cols.begin).area());
    }
    bytes += std::max(static_cast<std::size_t>(largest_tile) * tiling.element_size, least_buffer);
    if (pieces.size() > 1) bytes += std::max(window.bytes(), least_buffer);
  }
  return bytes <= plan_.task_memory ? gpu : Task::cores;
}

bool Router::concerns_us(const Task& task, int rank) const {
  if (rank == Owner::every_rank || executor_.plays(rank)) return true;
  for (const Operand& operand : task.operands) {
    for (const Rect& piece : operand.window.tiling->pieces(operand.window.rect)) {
      const int owner = Window{operand.window.tiling, piece}.owner().rank;
      if (owner == Owner::every_rank ? operand.writes() : executor_.plays(owner)) return true;
    }
  }
  return false;
}

bool Router::usable(const Operand& operand, const std::vector<Rect>& pieces,
                    const Place& place) const {
  const Window& window = operand.window;
  const int rank = place.owner.rank;
  // What one rank writes to a replicated matrix has to reach the others.
  if (operand.writes() && window.owner().rank != rank) return false;
  for (const Rect& piece : pieces) {
    if (!is_on({window.tiling, piece}, rank)) return false;
  }
  const int device = place.gpu == Task::cores ? Layout::host : devices_[place.gpu];
  return (pieces.size() == 1 && pieces[0] == window.rect) || window.tiling->device == device;
}

void Router::execute(std::unique_ptr<Task> task, const Place& place) {
  if (place.owner.rank != Owner::every_rank && !executor_.plays(place.owner.rank)) return;
  task->rank = place.owner.rank;
  task->gpu = place.gpu;
  task->priority = place.priority;
  if (Replay* const replay = Replay::current()) {
    const Graph::Task& recorded = replay->next(*task, executor_);
    task->priority = recorded.priority;
    const Index turn = std::ranges::find(plan_.gpus, recorded.gpu) - plan_.gpus.begin();
    const bool fits =
        recorded.gpu == Task::cores || gpu_for(*task, {task->rank, turn}) == recorded.gpu;
    // A window across tiles exists only in its matrix's own memory.
    if (fits && std::ranges::all_of(task->operands, is_in_one_tile)) task->gpu = recorded.gpu;
  }
  executor_.submit(std::move(task));
}

/// Both windows are on the place's rank.
void Router::copy(const Window& from, const Window& to, Place place) {
  std::unique_ptr<Task> task = copy_task(from, to);
  if (place.gpu != Task::cores) place.gpu = gpu_for(*task, place.owner);
  execute(std::move(task), place);
}

/// A window with the entries of `piece`, on `rank`.
Window Router::fetch(const Window& piece, int rank, Index priority) {
  if (is_on(piece, rank)) return piece;
  Copies unshared;
  Copies* copies = &unshared;
  Window sent = piece;
  for (Shared& shared : shared_) {
    if (shared.window.tiling != piece.tiling || !shared.window.rect.contains(piece.rect)) continue;
    sent.rect =
        shared.window.rect & piece.tiling->tile_at(piece.rect.rows.begin, piece.rect.cols.begin);
    copies = &shared.copies[{sent.rect.rows.begin, sent.rect.cols.begin}];
    break;
  }

  // Packing frees the tile at once, takes only the window off a GPU, and lets MPI copy just once.
  const Owner owner = piece.owner();
  if (!copies->packed.tiling) {
    copies->packed = workspace_like(sent, owner);
    copy(sent, copies->packed, {owner, any_gpu, priority});
  }
  Window& received = copies->received[rank];
  if (!received.tiling) {
    received = workspace_like(sent, {rank, owner.turn});
    if (executor_.plays(owner.rank) || executor_.plays(rank))
      executor_.message(copies->packed, received);
  }
  return {received.tiling, piece.rect.within(sent.rect)};
}

Window Router::gather(const Operand& operand, const std::vector<Rect>& pieces, const Place& place) {
  const Window& window = operand.window;
  const int rank = place.owner.rank;
  if (!operand.writes() && pieces.size() == 1 && pieces[0] == window.rect) {
    return fetch(window, rank, place.priority);
  }
  Window gathered = workspace_like(window, place.owner);
  if (!operand.reads()) return gathered;
  for (Shared& shared : shared_) {
    if (operand.writes() || shared.window.tiling != window.tiling ||
        shared.window.rect != window.rect)
      continue;
    if (const auto [known, is_new] = shared.gathered.emplace(rank, gathered); !is_new)
      return known->second;
    break;
  }
  for (const Rect& piece : pieces) {
    copy(fetch({window.tiling, piece}, rank, place.priority),
         {gathered.tiling, piece.within(window.rect)}, place);
  }
  return gathered;
}

void Router::scatter(const Window& gathered, const Window& window, Index priority) {
  for (const Rect& rect : window.tiling->pieces(window.rect)) {
    const Window piece{window.tiling, rect};
    const Window source{gathered.tiling, rect.within(window.rect)};
    const Owner owner = piece.owner();
    if (owner.rank != Owner::every_rank || gathered.owner().rank == Owner::every_rank) {
      copy(fetch(source, owner.rank, priority), piece, {owner, any_gpu, priority});
      continue;
    }
    share(source);
    for (int rank = 0; rank < ranks_; ++rank) {
      copy(fetch(source, rank, priority), piece, {{rank, owner.turn}, any_gpu, priority});
    }
    unshare();
  }
}

}  // namespace tesela::runtime
