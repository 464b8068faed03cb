#include "runtime/starpu/executor.hpp"

#include <starpu.h>

#include <algorithm>
#include <new>
#include <utility>

#include "runtime/counters.hpp"
#include "runtime/network.hpp"
#include "runtime/starpu/buffers.hpp"
#include "runtime/starpu/engine.hpp"
#include "runtime/starpu/guards/system.hpp"
#include "runtime/starpu/shortage.hpp"
#include "runtime/starpu/submitted.hpp"
#include "runtime/starpu/tile.hpp"

namespace tesela::runtime::starpu {
namespace {

/// The submission window: bounds on what a call has queued, which cost memory.
constexpr Index least_window_tasks = 4096;
constexpr Index window_tasks_per_worker = 256;
constexpr Index window_inbox_bytes = Index{64} << 20;
constexpr Index window_inbox_messages = 6;

/// For a core that takes a GPU's task, and has to get the tiles and give one back.
constexpr double stolen_bytes_per_second = 2e9;

std::atomic<std::uint64_t> calls_made = 0;

std::shared_ptr<Scheduler> workers_for(const Plan& plan) {
  fill_memory_reserve();
  std::shared_ptr<Scheduler> scheduler = start();
  for (const int gpu : plan.gpus) scheduler->require_device(gpu);
  shortage::note_progress();
  return scheduler;
}

class StarpuExecutor final : public SteeredExecutor {
public:
  StarpuExecutor(Plan plan, Grid grid, Outcome& outcome)
      : plan_(std::move(plan)),
        grid_(std::move(grid)),
        scheduler_(workers_for(plan_)),
        health_(outcome, on_gpus()) {}
  ~StarpuExecutor() override {
    if (draining_) hold_workers(-1);
    note_submitting(false);
    free_idle_host_buffers();
  }

  [[nodiscard]] bool plays(int rank) const override { return rank == grid_.rank(); }

  void submit(std::unique_ptr<Task> task) override {
    make_room();
    const Task& described = *task;
    auto submitted =
        std::make_unique<Submitted>(std::move(task), health_, [this] { end_operation(); });
    fill_in(*submitted, described, submitted->is_in_tiles());
    if (trace::enabled()) submitted->trace_as_part_of(call_);
    begin_operation();
    Submitted::hand_over(std::move(submitted));
  }

  void message(const Window& from, const Window& to) override {
    if (plays(from.owner().rank)) {
      send(from, to.owner().rank);
      return;
    }
    make_room();
    post(Tile::at(to, allocate_inbox(to.bytes())), false, from.owner().rank, to.bytes());
  }

  void send(const Window& window, int rank) override {
    make_room();
    post(Tile::under(window), true, rank, window.bytes());
  }

  void receive(const Window& window, int rank) override {
    make_room();
    post(Tile::under(window), false, rank, window.bytes());
  }

  void read(const Window& window, std::function<void(const std::byte*)> reader,
            std::atomic<bool>& done) override {
    auto hold = std::make_unique<Hold>(*this, Tile::under(window), STARPU_MAIN_RAM);
    hold->use = [this, reader = std::move(reader), &done](Hold& held) {
      if (const std::byte* const entries = held.entries()) reader(entries);
      {
        const std::scoped_lock lock(mutex_);
        done = true;
        reached_.notify_all();
        if (grid_.size() > 1) grid_.network()->wake();
      }
      held.release();
    };
    acquire(std::move(hold), STARPU_R);
  }

  void wait_for(const std::atomic<bool>& done) override {
    wait_with_messages([&] { return done.load(); }, [] { return false; });
    health_.require();
  }

  void seal() override {
    sealed_ = true;
    note_submitting(false);
  }

  void drain(std::span<const Window> written) noexcept override {
    if (on_gpus() && !std::exchange(draining_, true)) {
      hold_workers(1);  // until the tiles are unregistered
      health_.attempt([&] { bring_home(written); });
    }
    wait_until(0);
    scheduler_->note_caller(false);  // it may have woken on another core
    health_.has_failed();
  }

private:
  /// A tile in one memory, from its turn among the tasks until `release`. It may be a message.
  struct Hold final : Network::Message {
    Hold(StarpuExecutor& owner, const Tile& tile, int memory)
        : executor(owner), handle(tile.handle()), node(memory) {}

    [[nodiscard]] Replica& replica() const { return Replica::of(handle, node); }
    /// Null if the call has failed, as it does if they are spoilt.
    [[nodiscard]] std::byte* entries() const {
      const bool sound = executor.health_.attempt([&] { replica().require_entries(); });
      return sound ? replica().buffer.data : nullptr;
    }

    void end(bool whole) noexcept override {
      if (!whole) {
        executor.health_.attempt([] { throw FailedElsewhere(); });
        if (!outgoing) replica().spoilt = true;
      }
      release();
    }

    void release() noexcept {
      StarpuExecutor& owner = executor;
      starpu_data_release_on_node(handle, node);
      delete this;
      owner.end_operation();
    }

    StarpuExecutor& executor;
    starpu_data_handle_t handle;
    int node;
    std::function<void(Hold&)> use;
  };

  [[nodiscard]] bool on_gpus() const { return !plan_.gpus.empty(); }

  void hold_workers(int change) const { scheduler_->hold(on_gpus(), change); }

  void fill_in(Ticket& ticket, const Task& task, bool in_tiles) {
    ticket.place.key() = {call_, -task.priority, tasks_made_++};
    ticket.gpu = task.gpu;
    ticket.panel = task.role == Role::panel;
    if (task.gpu == Task::cores) return;
    ticket.prefetch = plan_.prefetch;
    ticket.gpu_seconds = task.flops / plan_.gpu_rate;
    if (!plan_.cores_help || task.role != Role::update || !in_tiles) return;
    ticket.core_seconds = task.flops / plan_.core_rate;
    for (const Operand& operand : task.operands) {
      const auto& [tiling, rect] = operand.window;
      const Window tile{tiling, tiling->tile_at(rect.rows.begin, rect.cols.begin)};
      ticket.core_seconds += static_cast<double>(tile.bytes()) / stolen_bytes_per_second;
    }
  }

  void acquire(std::unique_ptr<Hold> hold, starpu_data_access_mode mode) noexcept {
    const auto granted = [](void* argument) {
      Hold& held = *static_cast<Hold*>(argument);
      const std::function<void(Hold&)> use = std::move(held.use);  // it may delete the hold
      use(held);
    };
    begin_operation();
    Hold* const given = hold.release();
    starpu_data_acquire_on_node_cb(given->handle, given->node, mode, granted, given);
  }

  /// Each tile goes as soon as its last update is done.
  void bring_home(std::span<const Window> written) {
    for (const Window& window : written) {
      for (const Rect& rect : window.tiling->pieces(window.rect)) {
        const Window piece{window.tiling, rect};
        if (!plays(piece.owner().rank) && piece.owner().rank != Owner::every_rank) continue;
        const Tile& tile = Tile::under(piece);
        auto hold = std::make_unique<Hold>(*this, tile, tile.home_node());
        hold->use = [](Hold& held) {
          std::ignore = held.entries();
          held.release();
        };
        acquire(std::move(hold), STARPU_R);
      }
    }
  }

  void post(const Tile& tile, bool outgoing, int peer, std::size_t bytes) {
    Network& network = *grid_.network();
    auto hold = std::make_unique<Hold>(*this, tile, STARPU_MAIN_RAM);
    hold->use = [&network](Hold& held) {
      held.data = held.outgoing ? held.entries() : held.replica().buffer.data;
      network.post(held);
    };
    network.enrol(*hold, outgoing, peer, bytes);
    if (outgoing) counters().bytes_sent += static_cast<Index>(bytes);
    acquire(std::move(hold), outgoing ? STARPU_R : STARPU_W);
  }

  std::shared_ptr<void> allocate_inbox(std::size_t bytes) {
    void* const data = take_buffer(bytes);
    if (data == nullptr) throw std::bad_alloc();
    const auto size = static_cast<Index>(bytes);
    *inbox_bytes_ += size;
    inbox_limit_ = std::max(inbox_limit_, window_inbox_messages * size);
    return {data, [size, total = inbox_bytes_](void* freed) {
              return_buffer(freed);
              *total -= size;
            }};
  }

  void begin_operation() {
    hold_workers(1);
    ++outstanding_;
  }

  void end_operation() {
    hold_workers(-1);
    // Under the lock, because the waiter destroys this executor.
    const std::scoped_lock lock(mutex_);
    const bool reached = --outstanding_ == awaited_;
    if (reached) reached_.notify_all();
    if (grid_.size() > 1 && (reached || !scheduler_->has_backlog())) grid_.network()->wake();
  }

  void note_submitting(bool submitting) {
    if (std::exchange(submitting_, submitting) != submitting) scheduler_->note_caller(submitting);
  }

  /// Until the call is sealed, another rank may give it up, and then this throws.
  void wait_with_messages(const std::function<bool()>& reached,
                          const std::function<bool()>& at_leisure) {
    note_submitting(false);
    if (grid_.size() > 1) {
      Network& network = *grid_.network();
      sealed_ ? network.progress_until(reached, at_leisure) : network.await(reached, at_leisure);
    }
    std::unique_lock lock(mutex_);
    reached_.wait(lock, reached);
  }

  void wait_until(Index outstanding) {
    awaited_ = outstanding;
    wait_with_messages([&] { return outstanding_ <= outstanding; },
                       [&] { return scheduler_->has_backlog(); });
    awaited_ = -1;
  }

  // The oldest operation of all ranks can always end, so waiting here cannot deadlock.
  void make_room() {
    const Index window = std::max(least_window_tasks, window_tasks_per_worker * plan_.workers);
    if (outstanding_ >= window) wait_until(window * 3 / 4);
    health_.require_host_memory();
    note_submitting(true);
    if (grid_.size() == 1) return;
    if (++since_progress_ % 16 == 0) grid_.network()->progress();
    while (*inbox_bytes_ > inbox_limit_ && outstanding_ > 0)
      wait_until(std::max<Index>(outstanding_ - 1, 0));
  }

  Plan plan_;
  Grid grid_;
  std::shared_ptr<Scheduler> scheduler_;  ///< keeps the workers from a restart
  Health health_;
  std::uint64_t call_ = calls_made++;
  std::uint64_t tasks_made_ = 0;
  bool submitting_ = false;
  bool sealed_ = false;
  bool draining_ = false;

  std::mutex mutex_;
  std::condition_variable reached_;
  std::atomic<Index> outstanding_ = 0;
  std::atomic<Index> awaited_ = -1;

  std::shared_ptr<std::atomic<Index>> inbox_bytes_ = std::make_shared<std::atomic<Index>>(0);
  Index inbox_limit_ = window_inbox_bytes;
  unsigned since_progress_ = 0;
};

}  // namespace

std::unique_ptr<SteeredExecutor> make_executor(const Plan& plan, const Grid& grid,
                                               Outcome& outcome) {
  return std::make_unique<StarpuExecutor>(plan, grid, outcome);
}

}  // namespace tesela::runtime::starpu
