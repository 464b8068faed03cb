#pragma once

// The jobs that have ended, and what they say about a new one.

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "perf/predict/job.hpp"
#include "perf/predict/model/archive.hpp"

namespace tesela::predict {

/// Both are learnt as logarithms, and energy for each node, or else each processor.
enum Quantity : std::uint8_t { run_time, energy };
inline constexpr std::array quantities{run_time, energy};

/// NaN unless the job ran and ended.
inline double actual(const Outcome& outcome, Quantity quantity) {
  return !outcome.ran() ? unknown : quantity == energy ? outcome.energy : outcome.time;
}

/// A request in numbers.
struct Traits {
  /// A stem is a name without its digits, which the jobs of a series share.
  enum Word : std::uint8_t { user, name, stem, queue, account };
  enum Amount : std::uint8_t { limit, nodes, processors, gpus, memory };

  std::array<std::uint32_t, 5> words{};  ///< hashes, or 0
  std::array<float, 5> amounts{};        ///< logarithms
  std::vector<float> parameters;

  Traits() = default;
  explicit Traits(const Request& request);

  [[nodiscard]] float size() const;
  /// From a quantity to its form in the model, and back.
  [[nodiscard]] float encode(Quantity quantity, double value) const;
  [[nodiscard]] double decode(Quantity quantity, double value) const;

  void transfer(Archive& archive) { archive(words, amounts, parameters); }
};

/// A forest learns a quantity's ratio to one of these.
enum Anchor : std::uint8_t { nothing, own_limit, last_alike };
inline constexpr std::array anchors{nothing, own_limit, last_alike};

/// All that a forest sees of a job.
struct Evidence {
  std::vector<float> features;
  std::array<float, anchors.size()> anchor_values{};
};

/// How a request was made to fit the history, by the names of its fields.
struct Completion {
  std::vector<std::string> assumed;
  std::vector<std::string> ignored;
};

class Memory {
public:
  /// Jobs must come in the order of their ends.
  void add(Traits traits, const Job& job);
  /// Keeps a model's file small: the newest jobs stay, and a few of every user's.
  void forget_old_jobs();

  [[nodiscard]] Evidence evidence(const Traits& traits, Quantity quantity, double now) const;
  [[nodiscard]] bool knows_user(const Traits& traits) const;
  [[nodiscard]] bool knows_name(const Traits& traits) const;
  /// The median run time of the user's last jobs of this name, size and parameters, or NaN.
  [[nodiscard]] double usual_time(const Traits& traits) const;
  /// The logarithm of the least limit that the last of those jobs had, or NaN.
  [[nodiscard]] float least_limit(const Traits& traits) const;
  [[nodiscard]] double latest_end() const { return jobs_.empty() ? 0 : jobs_.back().facts.end; }

  /// Drops the fields that no job here has, and fills those that are missing from the latest of
  /// the most similar jobs: trees have learnt nothing about gaps that they never saw.
  Completion complete(Traits& traits, const std::vector<std::string>& parameter_names) const;

  void transfer(Archive& archive) { archive(jobs_); }
  /// After reading. Throws unless each job has this many parameters.
  void restore(std::size_t parameters);

private:
  /// The senses in which jobs are alike, from the narrowest to just having the same user.
  static constexpr std::size_t senses = 5;
  static constexpr std::size_t whatever_the_limit = 2;
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Facts {
    double submit;
    double end;
    std::array<float, 2> values;  ///< by quantity
    float was_killed;
    float was_completed;
  };
  struct Past {
    Traits traits;
    Facts facts{};
    std::array<std::uint32_t, senses> previous{};

    void transfer(Archive& archive) { archive(traits, facts); }
  };

  void link(std::uint32_t index);
  [[nodiscard]] std::uint32_t latest(const Traits& traits, std::size_t sense) const;
  /// Appends the features of one sense, and returns the last job's value and the usual value.
  std::array<float, 2> summarize(const Traits& traits, std::size_t sense, Quantity quantity,
                                 double now, std::vector<float>& features) const;
  [[nodiscard]] const Traits& most_similar(const Traits& traits) const;

  std::vector<Past> jobs_;
  std::unordered_map<std::uint64_t, std::uint32_t> latest_;
  std::array<bool, 5> has_word_{};
  std::array<bool, 5> has_amount_{};
};

}  // namespace tesela::predict
