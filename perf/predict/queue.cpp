#include "perf/predict/queue.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <utility>

namespace tesela::predict {
namespace {

/// How far down the line backfilling looks, which bounds its cost, as in Slurm.
constexpr int backfill_depth = 500;

/// What the scheduler must allow for.
double allowance(const QueuedJob& job) { return either(job.limit, job.time); }

class Cluster {
public:
  explicit Cluster(double capacity) : free_(capacity) {}

  [[nodiscard]] double now() const { return now_; }
  /// Fractions of processors may not add up to the whole again.
  [[nodiscard]] bool fits(const QueuedJob& job) const { return job.size <= free_ || ends_.empty(); }

  void run(QueuedJob& job) {
    job.start = either(job.start, now_);
    free_ -= job.size;
    ends_.emplace(job.end(), &job);
    promise(job, job.size);
  }

  /// To the next end. Some job must be running.
  void advance() {
    now_ = std::max(now_, ends_.begin()->first);
    while (!ends_.empty() && ends_.begin()->first <= now_) {
      const QueuedJob& job = *ends_.begin()->second;
      free_ += job.size;
      promise(job, -job.size);
      ends_.erase(ends_.begin());
    }
  }

  /// When the limits make sure of room for a job, and the room that it leaves then.
  std::pair<double, double> reserve(const QueuedJob& job) {
    // The search starts from the last answer, which is seldom far.
    auto next = promises_.upper_bound(horizon_);
    for (; next != promises_.begin(); --next) {
      const auto [end, size] = *std::prev(next);
      if (end <= now_ || free_ + promised_ - size < job.size) break;
      promised_ -= size;
    }
    for (; next != promises_.end() && (next->first <= now_ || free_ + promised_ < job.size); ++next)
      promised_ += next->second;
    horizon_ = next == promises_.begin() ? -HUGE_VAL : std::prev(next)->first;
    return {std::max(now_, horizon_), free_ + promised_ - job.size};
  }

private:
  void promise(const QueuedJob& job, double size) {
    const double end = job.start + allowance(job);
    if (end <= horizon_) promised_ += size;
    promises_[end] += size;
    if (promises_[end] == 0) promises_.erase(end);
  }

  double now_ = 0;
  double free_;
  std::multimap<double, const QueuedJob*> ends_;
  std::map<double, double> promises_;  ///< the running jobs' sizes, by their latest ends
  double horizon_ = -HUGE_VAL;
  double promised_ = 0;  ///< by the horizon
};

void backfill(Cluster& cluster, std::list<QueuedJob*>& line) {
  auto [reserved, spare] = cluster.reserve(*line.front());
  auto next = std::next(line.begin());
  for (int depth = 0; next != line.end() && depth < backfill_depth;) {
    QueuedJob& job = **next;
    const bool ends_in_time = cluster.now() + allowance(job) <= reserved;
    if (cluster.fits(job) && (ends_in_time || job.size <= spare)) {
      if (!ends_in_time) spare -= job.size;
      cluster.run(job);
      next = line.erase(next);
    } else {
      ++next;
      ++depth;
    }
  }
}

double round_step(double least) {
  for (const double step :
       {1, 5, 15, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200}) {
    if (step >= least) return step;
  }
  return 86400 * std::ceil(least / 86400);
}

}  // namespace

void play_forward(std::vector<QueuedJob>& jobs, double capacity) {
  Cluster cluster(capacity);
  std::list<QueuedJob*> line;
  for (QueuedJob& job : jobs) {
    if (is_known(job.start)) {
      cluster.run(job);
    } else if (job.size <= capacity) {
      line.push_back(&job);
    }
  }
  while (!line.empty()) {
    if (cluster.fits(*line.front())) {
      cluster.run(*line.front());
      line.pop_front();
    } else {
      backfill(cluster, line);
      cluster.advance();
    }
  }
}

std::vector<Load> load_over_time(const std::vector<QueuedJob>& jobs, std::size_t most) {
  double horizon = 0;
  for (const QueuedJob& job : jobs) horizon = std::fmax(horizon, job.end());
  const double step = round_step(horizon / static_cast<double>(most));
  std::vector<Load> loads(static_cast<std::size_t>(std::ceil(horizon / step)));
  double from = 0;
  for (Load& load : loads) {
    load = {from, from + step};
    from = load.to;
    for (const QueuedJob& job : jobs) {
      if (!is_known(job.start)) continue;
      const double share = (std::min(job.end(), load.to) - std::max(job.start, load.from)) / step;
      if (share <= 0) continue;
      load.busy += share * job.size;
      load.watts += share * job.watts;
    }
  }
  return loads;
}

}  // namespace tesela::predict
