#pragma once

#include <array>
#include <deque>
#include <vector>

#include "perf/predict/model/forest.hpp"
#include "perf/predict/model/trend.hpp"

namespace tesela::predict {

/// A job as the model saw it at submission.
struct Situation {
  Traits traits;
  std::array<Evidence, quantities.size()> evidence;
  double limit = unknown;  ///< the one that it will be killed at, and not an assumed one
  bool is_new_user = false;
  bool is_new_job = false;
  double uncut_time = unknown;  ///< the usual time, if the limit is below it and any such job's
};

enum Method : std::uint8_t { forests, trend };
using Beliefs = std::array<Belief, 2>;  ///< by method; either may be empty

/// How a belief fared against a job's outcome.
struct Score {
  double accuracy = unknown;
  double range_level = unknown;
  double limit_level = unknown;  ///< of a job that finished
};
using Scores = std::array<Score, 2>;

/// Learns one quantity.
class Learner {
public:
  void add(Quantity quantity, const Situation& situation, const Job& job);
  void refit();
  /// Chooses the method and the levels, from jobs that were predicted before they were learnt.
  void calibrate(const std::vector<Scores>& record);

  [[nodiscard]] Beliefs believe(Quantity quantity, const Situation& situation) const;
  [[nodiscard]] Method choose(const Beliefs& beliefs) const {
    return !beliefs[trend].empty() && standing_.prefers_trend != 0 ? trend : forests;
  }
  [[nodiscard]] double range_level(Method method) const { return standing_.range_levels[method]; }
  [[nodiscard]] double limit_level(Method method) const { return standing_.limit_levels[method]; }
  [[nodiscard]] bool is_unfamiliar(const Traits& traits) const {
    return trend_.is_unfamiliar(traits);
  }
  /// The jobs in the last fit.
  [[nodiscard]] std::size_t size() const { return standing_.size; }

  void transfer(Archive& archive) { archive(forests_, trend_, anyones_, standing_); }
  void check(std::size_t width, std::size_t parameters) const;

private:
  struct Standing {
    std::uint32_t size = 0;
    std::uint32_t prefers_trend = 1;
    std::array<double, 2> range_levels{};
    std::array<double, 2> limit_levels{};
  };

  std::deque<Example> examples_;
  std::array<Forest, anchors.size()> forests_;
  Trend trend_;
  std::vector<std::array<float, 2>> anyones_;  ///< values and rates from all over the history
  Standing standing_;
};

}  // namespace tesela::predict
