#include "runtime/starpu/submitted.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "blas/cpu/cpu.hpp"
#include "runtime/counters.hpp"
#include "runtime/process.hpp"
#include "runtime/starpu/gpu_workers.hpp"
#include "runtime/starpu/opencl_workers.hpp"
#include "runtime/starpu/shortage.hpp"
#include "runtime/starpu/tile.hpp"

namespace tesela::runtime::starpu {

Submitted::Submitted(std::unique_ptr<Task> task, Health& health, std::function<void()> on_end)
    : task_(std::move(task)), health_(health), on_end_(std::move(on_end)) {
  tiles_.reserve(task_->operands.size());
  addresses_.reserve(task_->operands.size());
  for (const Operand& operand : task_->operands) {
    const Window& window = operand.window;
    Address& address = addresses_.emplace_back();
    for (const Rect& piece : window.tiling->pieces(window.rect)) {
      Tile& tile = Tile::under({window.tiling, piece});
      address.tile =
          std::ranges::find(tiles_, tile.handle(), &starpu_data_descr::handle) - tiles_.begin();
      if (address.tile == tiles_.size()) tiles_.push_back({tile.handle(), STARPU_NONE});
      starpu_data_access_mode& mode = tiles_[address.tile].mode;
      mode = static_cast<starpu_data_access_mode>(mode | tile.access(operand.access, piece));
      const Rect offset = piece.within(tile.rect());
      address.row = offset.rows.begin;
      address.col = offset.cols.begin;
      if (piece != window.rect) address.home = window.tiling->home_of(window.rect);
    }
  }
  if (tiles_.size() <= STARPU_NMAXBUFS) return;
  many_handles_ = allocate_aligned<starpu_data_handle_t>(tiles_.size());
  many_modes_ = allocate_aligned<starpu_data_access_mode>(tiles_.size());
}

bool Submitted::is_in_tiles() const {
  return std::ranges::all_of(addresses_, [](const Address& a) { return a.home.data == nullptr; });
}

void Submitted::trace_as_part_of(std::size_t call) {
  struct Numbering {
    std::mutex mutex;  ///< calls from several threads may read one tile
    std::size_t tasks = 0;
  };
  auto& numbering = per_process<Numbering>();
  const std::scoped_lock lock(numbering.mutex);
  auto submission = std::make_shared<trace::Submission>();
  submission->task = numbering.tasks++;
  submission->call = call;
  for (const Operand& operand : task_->operands) {
    const auto& [tiling, rect] = operand.window;
    for (const Rect& piece : tiling->pieces(rect))
      Tile::under({tiling, piece}).users.add(submission->task, operand.writes(), submission->after);
  }
  tidy_predecessors(submission->task, submission->after);
  span_.column = task_->operands.back().column;
  span_.submission = std::move(submission);
}

void Submitted::hand_over(std::unique_ptr<Submitted> submitted) noexcept {
  const std::vector<starpu_data_descr>& tiles = submitted->tiles_;
  starpu_task* const native = starpu_task_create();
  native->cl = codelet();
  native->priority = static_cast<int>(std::max<Index>(submitted->task_->priority, -(1 << 30)));
  native->nbuffers = static_cast<int>(tiles.size());
  native->dyn_handles = submitted->many_handles_.release();
  native->dyn_modes = submitted->many_modes_.release();
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    (native->dyn_handles != nullptr ? native->dyn_handles : native->handles)[i] = tiles[i].handle;
    (native->dyn_modes != nullptr ? native->dyn_modes : native->modes)[i] = tiles[i].mode;
  }
  // The last owner of a workspace frees it, which must come after the submission.
  const std::vector<Operand> operands = std::move(submitted->task_->operands);
  Health& health = submitted->health_;
  native->cl_arg = native->callback_arg = static_cast<Ticket*>(submitted.release());
  native->callback_func = end;
  if (starpu_task_submit(native) == 0) return;
  health.attempt([] { throw Error("StarPU has no worker for a task"); });
  end(native->callback_arg);
}

Submitted& Submitted::from(void* argument) {
  return static_cast<Submitted&>(*static_cast<Ticket*>(argument));
}

void Submitted::end(void* argument) {
  std::unique_ptr<Submitted> ended(&from(argument));
  if (!ended->span_.lane.empty()) trace::add(std::move(ended->span_));
  const std::function<void()> on_end = std::move(ended->on_end_);
  ended.reset();
  on_end();
}

/// What a task leaves unwritten is spoilt, so that no other call or rank computes with it.
void Submitted::run(void** replicas, const auto& work) noexcept {
  shortage::note_progress();
  const auto replica = [&](std::size_t i) { return static_cast<Replica*>(replicas[i]); };
  const bool done = health_.attempt([&] {
    for (std::size_t i = 0; i < tiles_.size(); ++i) replica(i)->require_entries();
    if (span_.submission) begin_span();
    work(*task_, locate(replicas));
  });
  for (std::size_t i = 0; !done && i < tiles_.size(); ++i) {
    if (tiles_[i].mode != STARPU_R) replica(i)->spoilt = true;
  }
}

starpu_codelet* Submitted::codelet() {
  static starpu_codelet every_kernel = [] {
    starpu_codelet made{};
    made.name = "tesela";
    made.nbuffers = STARPU_VARIABLE_NBUFFERS;
    made.cpu_funcs[0] = [](void** replicas, void* argument) {
      ++counters().cpu_tasks;
      from(argument).run(replicas, [](const Task& task, std::span<const Buffer> buffers) {
        task.run(blas::Cpu::local(), buffers);
      });
    };
    made.cuda_funcs[0] = [](void** replicas, void* argument) {
      ++counters().gpu_tasks[from(argument).gpu];
      from(argument).run(replicas, GpuWorkers::run);
    };
    made.cuda_flags[0] = STARPU_CUDA_ASYNC;
    OpenClWorkers::enable(made, [](void** replicas, void* argument) {
      from(argument).run(replicas, OpenClWorkers::run);
    });
    return made;
  }();
  return &every_kernel;
}

void Submitted::begin_span() {
  const int worker = starpu_worker_get_id();
  const std::string number = std::to_string(starpu_worker_get_devid(worker));
  const starpu_worker_archtype type = starpu_worker_get_type(worker);
  span_.lane =
      type == STARPU_CPU_WORKER ? "core " + number
      : type == STARPU_OPENCL_WORKER
          ? "OpenCL " + number
          : "GPU " + number + " stream " + std::to_string(starpu_worker_get_subworkerid(worker));
  span_.name = task_->kernel;
  span_.flops = task_->flops;
  span_.start = trace::Clock::now();
}

std::vector<Buffer> Submitted::locate(void** replicas) const {
  std::vector<Buffer> buffers;
  buffers.reserve(addresses_.size());
  for (const Address& address : addresses_) {
    const auto& replica = *static_cast<const Replica*>(replicas[address.tile]);
    buffers.push_back(address.home.data != nullptr
                          ? address.home
                          : replica.buffer.at(address.row, address.col, replica.element_size));
  }
  return buffers;
}

}  // namespace tesela::runtime::starpu
