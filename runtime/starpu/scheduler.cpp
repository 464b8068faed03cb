#include "runtime/starpu/scheduler.hpp"

#include <starpu.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace tesela::runtime::starpu {
namespace {

/// A core takes a GPU's task only if it would end well before the GPU got to it.
constexpr double stealing_margin = 2;

Scheduler* running = nullptr;

int this_core() { return starpu_worker_get_devid(starpu_worker_get_id()); }

Ticket& ticket_of(const starpu_task* task) { return *static_cast<Ticket*>(task->cl_arg); }

}  // namespace

Ticket::Ticket() {
  Line line;
  line.try_emplace({});
  place = line.extract(line.begin());
}

Scheduler::Scheduler(std::vector<int> devices, std::vector<Core> cores, bool by_priority)
    : devices_(std::move(devices)),
      rest_(std::move(cores)),
      by_priority_(by_priority),
      gpus_(devices_.size()) {
  running = this;
}

Scheduler::~Scheduler() {
  if (running == this) running = nullptr;
}

starpu_sched_policy* Scheduler::policy() {
  static starpu_sched_policy tesela = [] {
    starpu_sched_policy made{};
    made.init_sched = [](unsigned /*context*/) {};
    made.deinit_sched = [](unsigned /*context*/) {};
    made.push_task = [](starpu_task* task) {
      running->push(task);
      return 0;
    };
    made.pop_task = [](unsigned /*context*/) {
      const int worker = starpu_worker_get_id();
      starpu_worker_relax_on();  // tells StarPU that this worker may block
      starpu_task* const task = starpu_worker_get_type(worker) == STARPU_CPU_WORKER
                                    ? running->pop_for_core()
                                    : running->pop_for_gpu(worker);
      starpu_worker_relax_off();
      return task;
    };
    made.policy_name = "tesela";
    made.policy_description = "placed tasks in order of priority";
    made.worker_type = STARPU_WORKER_LIST;
    return made;
  }();
  return &tesela;
}

void Scheduler::settle_this_core() const { rest_.go_home(this_core()); }

void Scheduler::settle_cores() {
  starpu_execute_on_each_worker(
      [](void* self) { static_cast<Scheduler*>(self)->settle_this_core(); }, this, STARPU_CPU);
}

void Scheduler::hold(bool gpus, int change) {
  if (!gpus) {
    core_holds_ += change;
    return;
  }
  if (gpu_holds_.fetch_add(change) != 0) return;
  const std::scoped_lock lock(mutex_);
  gpu_work_.notify_all();
}

void Scheduler::note_caller(bool submitting) {
  const std::scoped_lock lock(mutex_);
  rest_.note_caller(submitting);
  if (cores_.size > 0) rest_.wake_one();
}

void Scheduler::run_errand(blas::Cpu& own, Index parts, const blas::Team::Job& job) {
  errands_.run(own, parts, job, [&] {
    const std::scoped_lock lock(mutex_);
    for (Index part = 1; part < parts; ++part) rest_.wake_one();
  });
}

void Scheduler::dismiss() {
  const std::scoped_lock lock(mutex_);
  dismissed_ = true;
  rest_.wake_all();
  gpu_work_.notify_all();
}

void Scheduler::require_device(int gpu) const {
  if (gpu >= std::ssize(devices_)) throw Error("a GPU that the call was to use has failed");
}

unsigned Scheduler::node_of(int gpu) const {
  const int device = devices_[gpu];
  return starpu_worker_get_memory_node(
      device < 0 ? starpu_worker_get_by_devid(STARPU_OPENCL_WORKER, ~device)
                 : starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device));
}

void Scheduler::Queue::push(starpu_task* task) {
  ticket_of(task).place.mapped() = task;
  tasks.insert(std::move(ticket_of(task).place));
  seconds += ticket_of(task).gpu_seconds;
  ++size;
}

starpu_task* Scheduler::Queue::take(Ticket::Line::iterator position) {
  if (position == tasks.end()) return nullptr;
  starpu_task* const task = tasks.extract(position).mapped();
  seconds -= ticket_of(task).gpu_seconds;
  --size;
  return task;
}

void Scheduler::push(starpu_task* task) {
  Ticket& ticket = ticket_of(task);
  if (!by_priority_) std::get<1>(ticket.place.key()) = 0;
  if (ticket.prefetch) starpu_prefetch_task_input_on_node(task, node_of(ticket.gpu));
  starpu_push_task_end(task);
  const std::scoped_lock lock(mutex_);
  if (ticket.gpu == Task::cores) {
    cores_.push(task);
  } else {
    (ticket.panel ? gpus_[ticket.gpu].panels : gpus_[ticket.gpu].updates).push(task);
  }
  if (ticket.gpu == Task::cores || ticket.core_seconds > 0) rest_.wake_one();
}

starpu_task* Scheduler::take_for_core() {
  if (!cores_.tasks.empty()) return cores_.take(cores_.tasks.begin());
  for (GpuQueues& gpu : gpus_) {
    Queue& queue = gpu.updates;
    if (queue.tasks.empty()) continue;
    const auto last = std::prev(queue.tasks.end());
    const Ticket& ticket = ticket_of(last->second);
    if (ticket.core_seconds > 0 &&
        stealing_margin * ticket.core_seconds < queue.seconds - ticket.gpu_seconds) {
      return queue.take(last);
    }
  }
  return nullptr;
}

starpu_task* Scheduler::pop_for_core() {
  thread_local bool settled = false;
  if (!std::exchange(settled, true)) settle_this_core();

  const int core = this_core();
  auto idle_since = std::chrono::steady_clock::now();
  while (cores_.size == 0 && gpu_holds_ == 0 &&
         rest_.stays_awake(core, core_holds_ > 0, std::chrono::steady_clock::now() - idle_since)) {
    if (errands_.help()) idle_since = std::chrono::steady_clock::now();
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  if (!rest_.makes_way(core)) {
    if (starpu_task* const task = take_for_core()) return task;
  } else if (cores_.size > 0) {
    rest_.wake_one();  // this worker may have been woken for that task
  }
  if (!dismissed_) rest_.sleep(core, lock);
  return nullptr;
}

starpu_task* Scheduler::pop_for_gpu(int worker) {
  const int number = starpu_worker_get_devid(worker);
  const int device = starpu_worker_get_type(worker) == STARPU_OPENCL_WORKER ? ~number : number;
  GpuQueues& gpu = gpus_[std::ranges::find(devices_, device) - devices_.begin()];
  Queue& queue = starpu_worker_get_subworkerid(worker) == 0 ? gpu.panels : gpu.updates;
  if (queue.size == 0 && gpu_holds_ > 0) {
    std::this_thread::yield();
    return nullptr;
  }
  std::unique_lock lock(mutex_);
  gpu_work_.wait(lock, [&] { return gpu_holds_ > 0 || dismissed_; });
  return queue.take(queue.tasks.begin());
}

}  // namespace tesela::runtime::starpu
