#include "perf/predict/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "interfaces/io/line_reader.hpp"
#include "interfaces/io/output_file.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::predict {
namespace {

/// A file is this, a line with the version, the archive, and the archive's CRC-32.
constexpr std::string_view signature = "tesela-predict-model ";
/// Rises with any change to the archive or to the features.
constexpr std::string_view version = "1\n";

std::string read_archive(const std::string& path) {
  io::LineReader file(path);
  if (!file.peek().starts_with(signature)) {
    throw Error(path + " is not a model: `tesela predict fit` makes one");
  }
  if (!file.peek().substr(signature.size()).starts_with(version)) {
    throw Error(path + " is in another version's format, or was copied as text: fit it again");
  }
  std::string bytes = io::take_all(file, 256, "a model");
  bytes.erase(0, signature.size() + version.size());
  std::uint32_t checksum = 0;
  const bool has_checksum = bytes.size() > sizeof(checksum);
  if (has_checksum) {
    Archive(std::string_view(bytes).substr(bytes.size() - sizeof(checksum)))(checksum);
    bytes.resize(bytes.size() - sizeof(checksum));
  }
  if (!has_checksum || checksum != hash_of(bytes)) {
    throw Error(path + " is damaged or cut short: fit it again");
  }
  return bytes;
}

}  // namespace

Model Model::load(const std::string& path) {
  const std::string bytes = read_archive(path);
  Model model;
  try {
    Archive archive(bytes);
    archive(model.parameters_, model.memory_, model.learners_);
    model.memory_.restore(model.parameters_.size());
    Traits any;
    any.parameters.resize(model.parameters_.size());
    const std::size_t width = model.memory_.evidence(any, run_time, 0).features.size();
    for (const Learner& learner : model.learners_) learner.check(width, any.parameters.size());
    Archive::require(archive.is_at_end() && model.size(run_time) > 0);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is damaged ({}): fit it again", path, error.what()));
  }
  return model;
}

void Model::save(const std::string& path) {
  memory_.forget_old_jobs();
  Archive archive;
  archive(parameters_, memory_, learners_);
  std::uint32_t checksum = hash_of(archive.written());
  archive(checksum);
  io::write_file(path, fmt::format("{}{}{}", signature, version, archive.written()));
}

Situation Model::situation(const Request& request) const {
  return situation(Traits(request), request.limit, request.submit);
}

Situation Model::situation(const Request& request, Completion& completion) const {
  Traits traits(request);
  traits.parameters.resize(parameters_.size(), static_cast<float>(unknown));
  completion = memory_.complete(traits, parameters_);
  // The trees know nothing of a limit below any that such jobs have had. They are asked about the
  // least of those, and the requested one cuts off their answer.
  const double usual = memory_.usual_time(traits);
  const float least_seen = memory_.least_limit(traits);
  const bool is_cut_short =
      usual > 1.1 * request.limit && !(least_seen <= traits.amounts[Traits::limit]);
  if (is_cut_short) traits.amounts[Traits::limit] = least_seen;
  Situation seen = situation(std::move(traits), request.limit, memory_.latest_end());
  if (is_cut_short) seen.uncut_time = usual;
  return seen;
}

Situation Model::situation(Traits traits, double limit, double now) const {
  Situation seen{std::move(traits), {}, limit};
  for (const Quantity quantity : quantities) {
    seen.evidence[quantity] = memory_.evidence(seen.traits, quantity, now);
  }
  seen.is_new_user = !memory_.knows_user(seen.traits);
  seen.is_new_job =
      !memory_.knows_name(seen.traits) || learners_[run_time].is_unfamiliar(seen.traits);
  return seen;
}

Outlook Model::outlook(const Situation& situation) const {
  return {learners_[run_time].believe(run_time, situation),
          learners_[energy].believe(energy, situation)};
}

Forecast Model::forecast(const Situation& situation, const Outlook& outlook) const {
  const auto estimate = [&](Quantity quantity) {
    const Method method = learners_[quantity].choose(outlook[quantity]);
    const Belief& belief = outlook[quantity][method];
    if (belief.empty()) return Estimate();
    const auto [low, high] = belief.range(learners_[quantity].range_level(method));
    const Traits& traits = situation.traits;
    return Estimate{traits.decode(quantity, belief.point()), traits.decode(quantity, low),
                    traits.decode(quantity, high)};
  };
  Forecast result{estimate(run_time),    estimate(energy),    unknown, 0,
                  situation.is_new_user, situation.is_new_job};
  if (!is_known(result.time.value)) return result;
  const Method method = learners_[run_time].choose(outlook[run_time]);
  const Belief& belief = outlook[run_time][method];
  const auto whole_minutes = [](double seconds) { return 60 * std::ceil(seconds / 60); };
  result.chance_of_kill = std::min(belief.chance_of_kill(), 1.0);
  if (result.chance_of_kill > 0.5) {
    // Killed jobs do not tell how much more they needed.
    result.suggested_limit = whole_minutes(
        2 * std::fmax(std::fmax(result.time.value, situation.limit), situation.uncut_time));
  } else {
    const double enough = std::exp(belief.upper_bound(learners_[run_time].limit_level(method)));
    result.suggested_limit = std::fmin(whole_minutes(enough), situation.limit);
  }
  return result;
}

double Model::time_after(double elapsed, const Situation& situation, const Outlook& outlook) const {
  const Beliefs& beliefs = outlook[run_time];
  const double least = std::log(elapsed);
  const double chosen = beliefs[learners_[run_time].choose(beliefs)].point_above(least);
  const double time = std::exp(either(chosen, beliefs[forests].point_above(least)));
  // It has outlived all that were like it.
  return either(time, std::max(elapsed, std::fmin(2 * elapsed, situation.limit)));
}

void Model::learn(const Situation& situation, const Job& job) {
  for (const Quantity quantity : quantities) learners_[quantity].add(quantity, situation, job);
  memory_.add(situation.traits, job);
}

void Model::refit(const Record& record) {
  for (const Quantity quantity : quantities) {
    learners_[quantity].refit();
    learners_[quantity].calibrate(record[quantity]);
  }
}

Scores score(const Beliefs& beliefs, Quantity quantity, const Traits& traits,
             const Outcome& outcome) {
  const double value = traits.encode(quantity, actual(outcome, quantity));
  Scores scores;
  for (const Method method : {forests, trend}) {
    const Belief& belief = beliefs[method];
    if (belief.empty() || !is_known(value)) continue;
    scores[method] = {std::exp(-std::abs(belief.point() - value)), belief.range_level(value),
                      outcome.finished() ? belief.upper_bound_level(value) : unknown};
  }
  return scores;
}

}  // namespace tesela::predict
