#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "runtime/starpu/errands.hpp"
#include "runtime/starpu/rest.hpp"
#include "runtime/task.hpp"

struct starpu_sched_policy;
struct starpu_task;

namespace tesela::runtime::starpu {

/// What the scheduler knows of a task. StarPU carries it as the task's argument.
struct Ticket {
  /// The lowest runs first: the call's number, minus the priority, the task's number.
  using Order = std::tuple<std::uint64_t, Index, std::uint64_t>;
  using Line = std::map<Order, starpu_task*>;

  Ticket();

  Line::node_type place;  ///< made beforehand, since a worker has no way to fail
  int gpu = Task::cores;
  bool panel = false;
  bool prefetch = false;
  double gpu_seconds = 0;
  double core_seconds = 0;  ///< 0 if no core may take it from the GPU
};

/// Tesela's policy for StarPU: each task waits, in order of priority, for the workers it was placed
/// on. Unlike under StarPU's own policies, a worker with nothing to do sleeps.
class Scheduler {
public:
  /// The first of a GPU's workers takes its panels, and the others its updates.
  static constexpr int workers_per_gpu = 3;

  /// `devices` holds CUDA's number for each position in Machine::gpus, and then the complement
  /// of each OpenCL device's.
  /// If there are `cores`, each CPU worker stays on its own.
  Scheduler(std::vector<int> devices, std::vector<Core> cores, bool by_priority);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  static starpu_sched_policy* policy();

  /// Puts each CPU worker on its core, under a policy of StarPU's.
  void settle_cores();

  /// Counts what is under way. A GPU's workers also drive its transfers, so they poll as long as
  /// anything is; cores only wait longer before they sleep.
  void hold(bool gpus, int change);
  /// See Rest.
  void note_caller(bool submitting);
  void run_errand(blas::Cpu& own, Index parts, const blas::Team::Job& job);
  /// Wakes every worker for good, so that StarPU can end them.
  void dismiss();

  /// Whether the cores have tasks to go on with.
  [[nodiscard]] bool has_backlog() const { return cores_.size > 0; }
  /// Throws unless there are workers for a task's `gpu`. A plan may be older than the workers.
  void require_device(int gpu) const;
  [[nodiscard]] unsigned node_of(int gpu) const;

private:
  struct Queue {
    Ticket::Line tasks;
    double seconds = 0;
    std::atomic<int> size = 0;  ///< read without the lock

    void push(starpu_task* task);
    starpu_task* take(Ticket::Line::iterator position);
  };
  struct GpuQueues {
    Queue panels;
    Queue updates;
  };

  void settle_this_core() const;
  void push(starpu_task* task);
  starpu_task* pop_for_core();
  starpu_task* pop_for_gpu(int worker);
  starpu_task* take_for_core();

  std::vector<int> devices_;
  Rest rest_;
  Errands errands_;
  bool by_priority_;
  std::mutex mutex_;
  Queue cores_;
  std::vector<GpuQueues> gpus_;
  std::condition_variable gpu_work_;
  std::atomic<int> core_holds_ = 0;
  std::atomic<int> gpu_holds_ = 0;
  bool dismissed_ = false;
};

}  // namespace tesela::runtime::starpu
