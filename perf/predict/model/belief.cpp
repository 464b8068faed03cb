#include "perf/predict/model/belief.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace tesela::predict {
namespace {

/// A forest stores values to this precision.
constexpr double tolerance = 1e-3;

void sort_by_value(std::vector<Scenario>& scenarios) {
  std::ranges::sort(scenarios, {}, &Scenario::value);
}

/// Kaplan and Meier's rule: a lower bound's weight goes to the scenarios above it. If there are
/// none, the job runs to its limit, or without one, for twice the bound.
void resolve_bounds(std::vector<Scenario>& scenarios, double total) {
  double above = total;
  double growth = 1;
  double exact = 0;
  for (const Scenario& scenario : scenarios) exact += scenario.is_bound ? 0 : scenario.weight;
  for (Scenario& scenario : scenarios) {
    const double weight = scenario.weight;
    above -= weight;
    if (!scenario.is_bound) exact -= weight;
    scenario.weight = static_cast<float>(weight * growth / total);
    if (!scenario.is_bound) continue;
    if (exact > 1e-6 * total) {
      growth *= (above + weight) / above;
      scenario.weight = 0;
    } else {
      scenario.value =
          static_cast<float>(either(scenario.ceiling, scenario.value + std::numbers::ln2));
      scenario.is_killed = true;
    }
  }
  std::erase_if(scenarios, [](const Scenario& scenario) { return scenario.weight <= 0; });
}

}  // namespace

Belief::Belief(std::vector<Scenario> scenarios) : scenarios_(std::move(scenarios)) {
  constexpr float extreme = 80;  // a float holds no exponential much beyond it
  std::erase_if(scenarios_, [](const Scenario& scenario) { return std::isnan(scenario.value); });
  double total = 0;
  bool has_bounds = false;
  for (Scenario& scenario : scenarios_) {
    scenario.value = std::clamp(scenario.value, -extreme, extreme);
    scenario.ceiling = std::clamp(scenario.ceiling, -extreme, extreme);
    // To have been killed at much the same limit is to be killed again.
    const double slack = scenario.is_bound ? 0.05 : 2 * tolerance;
    if (scenario.value >= scenario.ceiling - slack) {
      scenario = {scenario.ceiling, scenario.weight, scenario.ceiling, false,
                  scenario.is_bound || scenario.value > scenario.ceiling + slack};
    }
    total += scenario.weight;
    has_bounds = has_bounds || scenario.is_bound;
    ceiling_ = std::fmax(ceiling_, scenario.ceiling);
  }
  sort_by_value(scenarios_);
  resolve_bounds(scenarios_, total);
  if (has_bounds) sort_by_value(scenarios_);
  for (const Scenario& scenario : scenarios_) {
    if (scenario.is_killed) chance_of_kill_ += scenario.weight;
  }
  point_ = point_above(-HUGE_VAL);
}

double Belief::point_above(double least) const {
  // The expected accuracy at x is the sum of w v / x below x and of w x / v above it. Between two
  // scenarios that is convex, so the best x is one of them.
  const auto first = std::ranges::upper_bound(scenarios_, least, {}, &Scenario::value);
  double below = 0;
  double above = 0;
  for (auto k = first; k != scenarios_.end(); ++k) above += k->weight / double{std::exp(k->value)};
  double best = unknown;
  double best_accuracy = 0;
  for (auto k = first; k != scenarios_.end(); ++k) {
    const double x = std::exp(k->value);
    const double accuracy = below / x + above * x;
    if (accuracy > best_accuracy) {
      best_accuracy = accuracy;
      best = k->value;
    }
    below += k->weight * x;
    above -= k->weight / x;
  }
  return best;
}

void Belief::blend(const Belief& others) {
  constexpr float share = 0.4F;
  for (Scenario& scenario : scenarios_) scenario.weight *= 1 - share;
  for (Scenario scenario : others.scenarios_) {
    scenario.weight *= share;
    scenarios_.push_back(scenario);
  }
  sort_by_value(scenarios_);
}

double Belief::quantile(double share, bool with_killed) const {
  double total = 0;
  for (const Scenario& scenario : scenarios_) {
    if (counts(scenario, with_killed)) total += scenario.weight;
  }
  double sum = 0;
  double value = point_;
  for (const Scenario& scenario : scenarios_) {
    if (!counts(scenario, with_killed)) continue;
    value = scenario.value;
    sum += scenario.weight;
    if (sum >= share * total) break;
  }
  return value;
}

double Belief::share_below(double value, bool with_killed) const {
  double total = 0;
  double sum = 0;
  for (const Scenario& scenario : scenarios_) {
    if (!counts(scenario, with_killed)) continue;
    total += scenario.weight;
    if (scenario.value < value) sum += scenario.weight;
  }
  return sum / total;
}

std::array<double, 2> Belief::range(double level) const {
  const double share = std::min(level, 1.0);
  const double margin = level - share + tolerance;
  const double low = stretched(quantile((1 - share) / 2, true) - margin);
  const double high = stretched(quantile((1 + share) / 2, true) + margin);
  return {std::min(low, point_), std::max(std::fmin(high, ceiling_), point_)};
}

double Belief::range_level(double value) const {
  value = shrunk(value);
  const double outside =
      std::max(scenarios_.front().value - value, value - scenarios_.back().value) - tolerance;
  if (outside > 0) return 1 + outside;
  return std::max({1 - 2 * share_below(value + tolerance, true),
                   2 * share_below(value - tolerance, true) - 1, 0.0});
}

double Belief::upper_bound(double level) const {
  const double share = std::min(level, 1.0);
  return std::max(stretched(quantile(share, false) + level - share + tolerance), point_);
}

double Belief::upper_bound_level(double value) const {
  value = shrunk(value) - tolerance;
  const double outside = value - quantile(1, false);
  return outside > 0 ? 1 + outside : share_below(value, false);
}

}  // namespace tesela::predict
