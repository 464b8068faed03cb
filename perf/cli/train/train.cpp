#include "perf/cli/train/train.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "interfaces/io/output_file.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/train/report.hpp"
#include "perf/learn/trainer.hpp"

namespace tesela::cli {
namespace {

using learn::Case;
using learn::count;
using learn::Id;
using learn::Run;

/// Each step of the search schedules a graph several times.
constexpr Id most_tasks = 100'000;

std::vector<Case> own_cases(const SimulateOptions& options) {
  std::vector<Case> cases;
  for (const std::string& path : options.graphs) {
    SimulateOptions one = options;
    one.graphs = {path};
    const simulator::Problem problem = load_problem(one);
    if (problem.tasks() > most_tasks || find_bounds(problem).work == 0) {
      throw Error(fmt::format("{}: a graph to train on has at most {} tasks, and some take time",
                              path, most_tasks));
    }
    cases.push_back({path, problem.platform().name, problem.devices().size() > 1, problem.graph(),
                     problem.platform()});
  }
  return cases;
}

/// Two trainings with the same words give the same networks.
std::string describe(const TrainOptions& options, const std::vector<Case>& own,
                     const std::optional<learn::Model>& start) {
  const learn::Recipe& recipe = options.recipe;
  std::string words = fmt::format("{} rounds of imitation and {} of search, of {} steps each, on ",
                                  recipe.imitation_rounds, recipe.search_rounds, recipe.steps);
  std::uint32_t sum = 0;
  for (const Case& given : own) {
    const simulator::Problem problem(given.graph, given.platform);
    const learn::Survey survey(problem);
    sum = learn::checksum(std::as_bytes(std::span(survey.inputs.entries)), sum);
  }
  words += own.empty() ? fmt::format("{} generated cases", recipe.cases)
                       : fmt::format("{} given graphs ({:08x})", own.size(), sum);
  return start ? fmt::format("{}, from a model ({:08x})", words, checksum(*start)) : words;
}

learn::Checkpoint open_checkpoint(const std::string& path, bool resume, const std::string& recipe) {
  if (!resume || !std::filesystem::exists(path)) return {recipe, {}};
  learn::Checkpoint checkpoint = learn::read_checkpoint(path);
  if (checkpoint.recipe != recipe) {
    throw Error(fmt::format("{} is of another training: it has {:.200}, and this one {}", path,
                            checkpoint.recipe, recipe));
  }
  return checkpoint;
}

/// Trains networks, and saves the checkpoint after each round.
class Course {
public:
  Course(const TrainOptions& options, const std::vector<Case>& own, std::string checkpoint_path)
      : options_(options), own_(own), path_(std::move(checkpoint_path)) {
    if (!options.from.empty()) start_ = learn::read_model(options.from);
    checkpoint_ = open_checkpoint(path_, options.resume, describe(options, own, start_));
  }

  [[nodiscard]] const std::string& recipe() const { return checkpoint_.recipe; }

  std::vector<Run> train_all() {
    std::vector<learn::Variant> variants;
    variants.reserve(options_.variants.size());
    for (const std::string& name : options_.variants)
      variants.push_back(learn::variant_named(name));
    if (variants.empty()) variants.push_back(start_.value_or(learn::Model()).variant);
    std::vector<Run> runs;
    for (const learn::Variant variant : variants) {
      for (const Index seed : options_.seeds) {
        if (find(runs, variant, static_cast<int>(seed)) == nullptr)
          runs.push_back(train(variant, static_cast<int>(seed)));
      }
    }
    return runs;
  }

private:
  static Run* find(std::vector<Run>& runs, learn::Variant variant, int seed) {
    for (Run& run : runs) {
      if (run.model.variant == variant && run.seed == seed) return &run;
    }
    return nullptr;
  }

  learn::Trainer& trainer() {
    if (trainer_) return *trainer_;
    if (options_.recipe.rounds() > 0) optimizer_ = learn::load_optimizer();
    if (own_.empty()) fmt::print(stderr, "generating {} cases\n", options_.recipe.cases);
    return trainer_.emplace(options_.recipe, own_);
  }

  Run train(learn::Variant variant, int seed) {
    Run* run = find(checkpoint_.runs, variant, seed);
    if (run == nullptr) {
      const learn::Model model =
          start_.value_or(untrained_model(variant, {static_cast<std::uint64_t>(seed)}));
      run = &checkpoint_.runs.emplace_back(
          Run{model, seed, {{0, static_cast<float>(trainer().validate(model))}}});
    }
    const learn::Recipe& recipe = options_.recipe;
    for (int round = count(run->curve); round <= recipe.rounds(); ++round) {
      learn::Trainer& ready = trainer();
      ready.train_round(*run, *optimizer_);
      if (!path_.empty()) write_checkpoint(checkpoint_, path_);
      fmt::print(stderr, "{} seed {}: round {} of {}, {}: loss {:.4f}, {:.3f} of heft's makespan\n",
                 name_of(variant), seed, round, recipe.rounds(),
                 round <= recipe.imitation_rounds ? "imitation" : "search", run->curve.back().loss,
                 run->curve.back().validation);
    }
    return *run;
  }

  const TrainOptions& options_;
  const std::vector<Case>& own_;
  std::string path_;
  std::optional<learn::Model> start_;
  learn::Checkpoint checkpoint_;
  std::unique_ptr<learn::Optimizer> optimizer_;
  std::optional<learn::Trainer> trainer_;
};

/// Beside the model, unless that is a stream.
std::string checkpoint_path(const TrainOptions& options) {
  const std::filesystem::file_status model = std::filesystem::status(options.output);
  const bool is_stream = exists(model) && !is_regular_file(model);
  if (!options.checkpoint.empty() || options.output.empty() || is_stream ||
      io::is_standard_output(options.output))
    return options.checkpoint;
  return options.output + ".checkpoint";
}

}  // namespace

void run_train(const TrainOptions& options, bool json) {
  const std::string checkpoint = checkpoint_path(options);
  if (options.resume && checkpoint.empty()) throw UsageError("--resume needs --checkpoint");
  std::vector<std::string> inputs = options.own.graphs;
  inputs.insert(inputs.end(), {options.own.machine, options.from});
  std::FILE* const stream =
      check_outputs(inputs, {options.output, options.report, checkpoint}, json);

  std::vector<Case> cases = own_cases(options.own);
  Course course(options, cases, checkpoint);
  Training training{.recipe = course.recipe(),
                    .imitation_rounds = options.recipe.imitation_rounds,
                    .is_held_out = cases.empty(),
                    .runs = course.train_all(),
                    .comparison = {}};
  if (!options.output.empty()) {
    const Run& best = training.best();
    write_model(best.model, fmt::format("{}, with seed {}", training.recipe, best.seed),
                options.output);
  }

  const Id held_out = cases.empty() ? options.held_out.value_or(learn::held_out_cases) : 0;
  for (Id number = 0; number < held_out; ++number)
    cases.push_back(learn::make_case(learn::Set::held_out, number));
  training.comparison = compare(training.runs, cases, [&](Id done) {
    if (done % 20 == 0 || done == count(cases))
      fmt::print(stderr, "compared on {} of {} cases\n", done, cases.size());
  });
  if (!options.report.empty()) io::write_file(options.report, training_page(training));
  print_text(json ? training_json(training) : training_text(training), stream);
}

}  // namespace tesela::cli
