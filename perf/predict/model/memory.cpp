#include "perf/predict/model/memory.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "perf/predict/formats/values.hpp"

namespace tesela::predict {
namespace {

constexpr float missing = std::numeric_limits<float>::quiet_NaN();
constexpr std::array word_names{"user", "name", "", "partition", "account"};
constexpr std::array amount_names{"time limit", "nodes", "processors", "GPUs", "memory"};

float logarithm(double value) { return value > 0 ? static_cast<float>(std::log(value)) : missing; }

std::uint32_t stem_of(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return hash_of(name);
}

std::uint64_t key_of(const Traits& traits, std::size_t sense) {
  std::uint64_t key = sense;
  const auto mix = [&key](std::uint32_t word) {
    key = (std::rotl(key, 32) ^ word) * 0x9E3779B97F4A7C15;
  };
  const auto mix_number = [&](float value) {
    mix(std::isnan(value) ? 1 : std::bit_cast<std::uint32_t>(value));
  };
  mix(traits.words[Traits::user]);
  if (sense < 4) mix(traits.words[Traits::stem]);
  if (sense == 0 || sense == 1) mix_number(traits.amounts[Traits::limit]);
  if (sense == 0 || sense == 2) {
    mix_number(traits.amounts[Traits::nodes]);
    mix_number(traits.amounts[Traits::processors]);
    for (const float parameter : traits.parameters) mix_number(parameter);
  }
  if (sense == 0) {
    mix(traits.words[Traits::name]);
    mix(traits.words[Traits::queue]);
  }
  return key;
}

/// It reorders them.
float median(std::span<float> values) {
  const auto known = std::ranges::remove_if(values, [](float value) { return std::isnan(value); });
  values = values.first(values.size() - known.size());
  if (values.empty()) return missing;
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

float age(double seconds) { return logarithm(1 + std::max(seconds, 0.0)); }

}  // namespace

Traits::Traits(const Request& request)
    : words{hash_of(request.user), hash_of(request.name), stem_of(request.name),
            hash_of(request.queue), hash_of(request.account)},
      amounts{logarithm(request.limit), logarithm(request.nodes), logarithm(request.processors),
              logarithm(request.gpus), logarithm(request.memory)},
      parameters(request.parameters) {}

float Traits::size() const {
  return static_cast<float>(either(amounts[nodes], either(amounts[processors], 0)));
}

float Traits::encode(Quantity quantity, double value) const {
  return logarithm(value) - (quantity == energy ? size() : 0);
}

double Traits::decode(Quantity quantity, double value) const {
  return std::exp(value + (quantity == energy ? size() : 0));
}

void Memory::add(Traits traits, const Job& job) {
  const Outcome& outcome = job.outcome;
  const Facts facts{job.request.submit,
                    outcome.end,
                    {traits.encode(run_time, outcome.time), traits.encode(energy, outcome.energy)},
                    outcome.state == State::killed_at_limit ? 1.0F : 0.0F,
                    outcome.state == State::completed ? 1.0F : 0.0F};
  jobs_.push_back({std::move(traits), facts});
  link(static_cast<std::uint32_t>(jobs_.size() - 1));
}

void Memory::link(std::uint32_t index) {
  Past& job = jobs_[index];
  for (std::size_t sense = 0; sense < senses; ++sense) {
    std::uint32_t& head = latest_.try_emplace(key_of(job.traits, sense), none).first->second;
    job.previous[sense] = std::exchange(head, index);
  }
  for (std::size_t k = 0; k < has_word_.size(); ++k) {
    has_word_[k] = has_word_[k] || job.traits.words[k] != 0;
    has_amount_[k] = has_amount_[k] || !std::isnan(job.traits.amounts[k]);
  }
}

void Memory::forget_old_jobs() {
  constexpr std::size_t newest = 30'000;
  constexpr std::size_t most = 60'000;
  constexpr int for_each_user = 16;
  std::unordered_map<std::uint32_t, int> counts;
  std::vector<Past> kept;
  for (auto job = jobs_.rbegin(); job != jobs_.rend() && kept.size() < most; ++job) {
    const int count = ++counts[job->traits.words[Traits::user]];
    if (kept.size() < newest || count <= for_each_user) kept.push_back(std::move(*job));
  }
  std::ranges::reverse(kept);
  jobs_ = std::move(kept);
  restore(jobs_.empty() ? 0 : jobs_.front().traits.parameters.size());
}

void Memory::restore(std::size_t parameters) {
  latest_ = decltype(latest_)(2 * jobs_.size());
  has_word_ = has_amount_ = {};
  for (std::uint32_t k = 0; k < jobs_.size(); ++k) {
    Archive::require(jobs_[k].traits.parameters.size() == parameters);
    link(k);
  }
}

std::uint32_t Memory::latest(const Traits& traits, std::size_t sense) const {
  const auto found = latest_.find(key_of(traits, sense));
  return found == latest_.end() ? none : found->second;
}

bool Memory::knows_user(const Traits& traits) const { return latest(traits, senses - 1) != none; }
bool Memory::knows_name(const Traits& traits) const { return latest(traits, senses - 2) != none; }

std::array<float, 2> Memory::summarize(const Traits& traits, std::size_t sense, Quantity quantity,
                                       double now, std::vector<float>& features) const {
  constexpr std::size_t most = 8;
  constexpr std::size_t width = 11;
  std::array<float, most> values{};
  std::array<float, most> shares{};  // of their limits
  std::size_t count = 0;
  double last_end = 0;
  float killed = 0;
  float completed = 0;
  float jumps = 0;
  std::uint32_t index = latest(traits, sense);
  for (std::size_t steps = 0; index != none && count < most && steps < 4 * most; ++steps) {
    const Past& job = jobs_[index];
    index = job.previous[sense];
    const float value = job.facts.values[quantity];
    if (std::isnan(value)) continue;
    if (count == 0) last_end = job.facts.end;
    if (count < 2) completed += job.facts.was_completed;
    if (count > 0 && count < 4) jumps += std::abs(value - values[count - 1]);
    killed += job.facts.was_killed;
    shares[count] = value - job.traits.amounts[Traits::limit];
    values[count++] = value;
  }
  if (count == 0) {
    features.insert(features.end(), width, missing);
    return {missing, missing};
  }
  const auto jobs = static_cast<float>(count);
  const float last = values[0];
  const float before = count > 1 ? values[1] : missing;
  const float last_share = shares[0];
  const float usual = median(std::span(values).first(count));
  const std::array<float, width> summary{last,
                                         before,
                                         usual,
                                         values[0],
                                         values[count - 1],
                                         count > 1 ? jumps / std::min(jobs - 1, 3.0F) : missing,
                                         age(now - last_end),
                                         last_share,
                                         median(std::span(shares).first(count)),
                                         killed / jobs,
                                         completed / std::min(jobs, 2.0F)};
  features.insert(features.end(), summary.begin(), summary.end());
  return {last, usual};
}

double Memory::usual_time(const Traits& traits) const {
  std::vector<float> unused;
  return traits.decode(run_time, summarize(traits, whatever_the_limit, run_time, 0, unused)[1]);
}

float Memory::least_limit(const Traits& traits) const {
  constexpr int most_steps = 100;
  float least = missing;
  std::uint32_t index = latest(traits, whatever_the_limit);
  for (int step = 0; step < most_steps && index != none; ++step) {
    least = std::fmin(least, jobs_[index].traits.amounts[Traits::limit]);
    index = jobs_[index].previous[whatever_the_limit];
  }
  return least;
}

Evidence Memory::evidence(const Traits& traits, Quantity quantity, double now) const {
  std::vector<float> features;
  features.reserve(80 + traits.parameters.size());
  features.assign(traits.amounts.begin(), traits.amounts.end());
  for (const auto word : {Traits::user, Traits::stem, Traits::queue, Traits::account}) {
    features.push_back(static_cast<float>(traits.words[word] >> 8));
  }
  features.insert(features.end(), traits.parameters.begin(), traits.parameters.end());
  features.push_back(static_cast<float>(jobs_.size()));  // habits change with time

  std::array<float, 2> closest{missing, missing};
  for (std::size_t sense = 0; sense < senses; ++sense) {
    const auto summary = summarize(traits, sense, quantity, now, features);
    if (std::isnan(closest[0])) closest = summary;
  }
  const float limit = traits.amounts[Traits::limit];
  for (float& value : closest) {
    if (quantity == run_time && value > limit) value = limit;
  }
  const auto [last, usual] = closest;
  features.insert(features.end(), {last, last - limit, usual - limit, last - usual});

  if (const std::uint32_t index = latest(traits, senses - 1); index != none) {
    const Past& job = jobs_[index];
    features.insert(features.end(),
                    {limit - job.traits.amounts[Traits::limit], traits.size() - job.traits.size(),
                     age(now - job.facts.submit)});
  } else {
    features.insert(features.end(), 3, missing);
  }
  return {std::move(features), {0, limit, last}};
}

const Traits& Memory::most_similar(const Traits& traits) const {
  constexpr int most_steps = 5000;
  const bool is_known_user = knows_user(traits);
  std::uint32_t index =
      is_known_user ? latest(traits, senses - 1) : static_cast<std::uint32_t>(jobs_.size() - 1);
  const Traits* best = &jobs_[index].traits;
  float best_score = 0;
  for (int step = 0; step < most_steps && index != none; ++step) {
    const Traits& other = jobs_[index].traits;
    const auto closeness = [](float a, float b) {
      return std::isnan(a - b) ? 0 : 1 / (1 + std::abs(a - b));
    };
    float score = 0;
    for (std::size_t k = 0; k < traits.words.size(); ++k) {
      if (traits.words[k] != 0 && traits.words[k] == other.words[k]) score += 2;
      score += closeness(traits.amounts[k], other.amounts[k]);
    }
    for (std::size_t k = 0; k < traits.parameters.size(); ++k) {
      score += 2 * closeness(traits.parameters[k], other.parameters[k]);
    }
    if (score > best_score) {
      best = &other;
      best_score = score;
    }
    index = is_known_user ? jobs_[index].previous[senses - 1] : index - 1;
  }
  return *best;
}

Completion Memory::complete(Traits& traits, const std::vector<std::string>& parameter_names) const {
  Completion completion;
  if (jobs_.empty()) return completion;
  for (std::size_t k = 0; k < has_word_.size(); ++k) {
    if (!has_word_[k]) traits.words[k] = 0;
    if (!has_amount_[k] && !std::isnan(std::exchange(traits.amounts[k], missing))) {
      completion.ignored.emplace_back(amount_names[k]);
    }
  }
  const Traits& model = most_similar(traits);
  if (traits.words[Traits::name] == 0) traits.words[Traits::stem] = model.words[Traits::stem];
  for (const auto word : {Traits::name, Traits::queue, Traits::account}) {
    if (traits.words[word] != 0 || model.words[word] == 0) continue;
    traits.words[word] = model.words[word];
    completion.assumed.emplace_back(word_names[word]);
  }
  // Nodes and processors grow together.
  const auto growth = static_cast<float>(
      either(traits.amounts[Traits::nodes] - model.amounts[Traits::nodes],
             either(traits.amounts[Traits::processors] - model.amounts[Traits::processors], 0)));
  for (const auto amount : {Traits::limit, Traits::nodes, Traits::processors, Traits::memory}) {
    if (!std::isnan(traits.amounts[amount]) || std::isnan(model.amounts[amount])) continue;
    const bool grows = amount == Traits::nodes || amount == Traits::processors;
    const double value = std::exp(double{model.amounts[amount]} + growth);
    traits.amounts[amount] = grows ? logarithm(std::ceil(value - 0.01)) : model.amounts[amount];
    completion.assumed.emplace_back(amount_names[amount]);
  }
  for (std::size_t k = 0; k < traits.parameters.size(); ++k) {
    if (!std::isnan(traits.parameters[k]) || std::isnan(model.parameters[k])) continue;
    traits.parameters[k] = model.parameters[k];
    completion.assumed.push_back(parameter_names[k]);
  }
  return completion;
}

}  // namespace tesela::predict
