#include "runtime/counters.hpp"
#include "runtime/starpu/engine.hpp"
#include "runtime/starpu/executor.hpp"
#include "runtime/starpu/scheduler.hpp"

namespace tesela::runtime::starpu {
namespace {

class WorkersTeam final : public blas::Team {
public:
  explicit WorkersTeam(Index& tasks) : Team(machine().cores), tasks_(tasks), scheduler_(start()) {
    scheduler_->note_caller(true);
  }
  WorkersTeam(const WorkersTeam&) = delete;
  WorkersTeam& operator=(const WorkersTeam&) = delete;
  ~WorkersTeam() override { scheduler_->note_caller(false); }

  void run(blas::Cpu& own, Index parts, const Job& job) override {
    tasks_ += parts;
    counters().cpu_tasks += parts;
    scheduler_->run_errand(own, parts, job);
  }

private:
  Index& tasks_;
  std::shared_ptr<Scheduler> scheduler_;  ///< another thread may stop the workers meanwhile
};

}  // namespace

std::unique_ptr<blas::Team> make_team(Index& tasks) { return std::make_unique<WorkersTeam>(tasks); }

}  // namespace tesela::runtime::starpu
