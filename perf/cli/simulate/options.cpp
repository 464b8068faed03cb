#include "interfaces/io/fields.hpp"
#include "perf/cli/named_options.hpp"
#include "perf/cli/simulate/commands.hpp"
#include "perf/cli/train/train.hpp"
#include "perf/cli/words.hpp"
#include "perf/learn/network.hpp"

namespace tesela::cli {
namespace {

constexpr double huge = 1e30;

void add_call(CLI::App& command, bench::Problem& problem) {
  const auto read = [](const std::string& word) { return bench::Name(word); };
  take_routines(*add_value(command, "routine", problem.routine, read, "One of")->expected(1));
  add_count(command, "--n", problem.n, 1, "The matrix's order, or its shorter side")->required();
  add_number(command, "--aspect", problem.aspect, 1e-6, 1e6,
             "Rows over columns, where the routine takes any shape");
  add_count(command, "--nrhs", problem.nrhs, 1, "Right-hand sides of a solver (default: 1)");
  add_name(command, "--type", problem.type, type_names, "The scalar type (default: d)");
  add_name(command, "--uplo", problem.uplo, triangle_names, "The triangle (default: lower)");
  add_count(command, "--threads", problem.settings.threads, 1, "Cores of each rank (default: all)");
  add_count(command, "--gpus", problem.settings.gpus, 0,
            "GPUs that each rank must use (default: those that pay)");
}

std::optional<TileShape> read_tile(const std::string& word) {
  if (word == "auto") return {};
  const std::vector<TileShape> tiles = read_tiles(word);
  if (tiles.size() != 1) throw Error("a graph has one tile, not a range");
  return tiles[0];
}

/// For `add_list`. The names have to outlive the parsing.
auto one_or_all(const char* what, const Words& names) {
  return [what, &names](const std::string& word) {
    if (word == "all") return names;
    if (std::ranges::count(names, word) > 0) return Words{word};
    throw Error(std::string("there is no ") + what + ' ' + io::quote(word) + "; choose from " +
                CLI::detail::join(names, ", "));
  };
}

void add_recipe(CLI::App& command, TrainOptions& options) {
  static const Words variants(learn::variant_names.begin(), learn::variant_names.end());
  CLI::Option* variant =
      add_list(command, "--variant", options.variants, one_or_all("variant", variants),
               CLI::detail::join(variants, ", ") + " or all (default: sage)");
  const auto read_seeds = [](const std::string& word) { return read_counts(word, 0); };
  add_list(command, "--seed", options.seeds, read_seeds,
           "Each variant is trained with each, such as 1:3 (default: 1)");
  add_file(command, "--from", options.from, "/dev/stdin", "Start from this model, or from shipped")
      ->excludes(variant);
  const auto add_size = [&](const char* option, int& value, int least, const std::string& help) {
    return add_count(command, option, value, least,
                     help + " (default: " + std::to_string(value) + ')');
  };
  learn::Recipe& recipe = options.recipe;
  add_size("--imitation-rounds", recipe.imitation_rounds, 0, "Of learning from the teachers");
  add_size("--search-rounds", recipe.search_rounds, 0, "Of learning from search, after those");
  add_size("--steps", recipe.steps, 1, "Of the optimizer, in a round");
  add_size("--cases", recipe.cases, 1, "Graphs and machines to generate")->excludes("graph");
}

void add_platform(CLI::App& command, SimulateOptions& options, const std::string& otherwise) {
  CLI::Option* machine = add_file(command, "--machine", options.machine, "/dev/stdin",
                                  "A profile or a cluster, by path or name" + otherwise);
  CLI::Option* threads = add_count(command, "--threads", options.share.threads, 1,
                                   "Cores of each rank (default: all)");
  CLI::Option* gpus =
      add_count(command, "--gpus", options.share.gpus, 0, "GPUs of each rank (default: all)");
  CLI::Option* workers = add_count(command, "--workers", options.workers, 1,
                                   "Identical workers and free communication")
                             ->excludes(machine, threads, gpus);
  add_number(command, "--bandwidth", options.bandwidth, 1 / huge, huge,
             "Between any two of those workers, in bytes for each unit of time")
      ->needs(workers);
  add_number(command, "--latency", options.latency, 0, huge, "Of a transfer between them")
      ->needs(workers);
  add_number(command, "--overhead", options.overhead, 0, huge,
             "Time added to each task (default: the profile's, or 0)");
}

}  // namespace

CLI::App* add_graph(CLI::App& app, GraphOptions& options) {
  CLI::App& command = *app.add_subcommand("graph", "Record a routine's task graph");
  bench::Problem& problem = options.problem;
  add_call(command, problem);
  add_value(command, "--tile", problem.settings.tile, read_tile,
            "As TESELA_TILE, such as 256 or 4096x512 (default: auto)")
      ->type_name("TILE");
  CLI::Option* grid =
      add_value(command, "--grid", problem.grid, read_grid, "Of MPI ranks, such as 2x3")
          ->type_name("GRID");
  add_count(command, "--block", problem.block, 1, "The block size on a grid (default: the tile)")
      ->needs(grid);
  add_file(command, "--machine", options.machine, "/dev/stdin",
           "Plan for this profile or cluster (default: the machine at hand)");
  add_file(command, "-o,--output", options.output, "/dev/stdout",
           "Write JSON here, or DOT if it ends in .dot");
  return command.footer(
      "Examples:\n  tesela graph potrf --n 8000 --tile 400 -o g.json\n"
      "  tesela graph getrf --n 200000 --grid 4x4 --machine h100-cluster -o g.json.gz");
}

CLI::App* add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App& command = *app.add_subcommand("simulate", "Compare schedulers on a task graph");
  add_file(command, "graph", options.graphs, "/dev/stdin",
           "Tesela's graph or trace, tasks.rec, DOT, STG, WfFormat or DAX; several are a "
           "queue of jobs")
      ->required();
  const auto read_time = [](const std::string& word) {
    return std::vector{read_number(word, 0, huge)};
  };
  add_list(command, "--arrivals", options.arrivals, read_time,
           "When each graph arrives (default: all at 0)");
  add_platform(command, options, " (default: the stored profile of this machine)");
  static const Words names = [] {
    Words all = simulator::scheduler_names();
    all.emplace_back(learn::scheduler_name);
    return all;
  }();
  add_list(command, "--scheduler", options.schedulers, one_or_all("scheduler", names),
           CLI::detail::join(names, ", ") +
               " or all (default: priority for a recorded graph on a machine, or else heft)");
  add_file(command, "--model", options.model, "/dev/stdin", "Of gnn (default: the shipped one)");
  add_count(
      command, "--samples", options.samples, 1,
      "Schedules of which gnn takes the shortest (default: 8, and up to 32 for small graphs)");
  command.add_flag("--release-times", options.conditions.release_times,
                   "No task starts before it was submitted");
  CLI::Option* noise = add_number(command, "--noise", options.conditions.noise, 0, 10,
                                  "The relative standard deviation of each task's time");
  add_count(command, "--seed", options.conditions.seed, 0, "Of the noise (default: 1)")
      ->needs(noise);
  add_file(command, "--schedule", options.schedule, "/dev/stdout",
           "Write a CSV of task,worker,start,end");
  add_file(command, "--gantt", options.gantt, "/dev/stdout", "Write Gantt charts as an HTML page");
  add_file(command, "--perfetto", options.perfetto, "/dev/stdout",
           "Write a trace that Perfetto opens");
  command.callback([&options] {
    if (!options.arrivals.empty() && options.arrivals.size() != options.graphs.size())
      throw CLI::ValidationError("--arrivals", "it needs one time for each graph");
    const bool sets_gnn = !options.model.empty() || options.samples;
    if (sets_gnn && options.schedulers.empty()) options.schedulers = {learn::scheduler_name};
    if (sets_gnn && std::ranges::count(options.schedulers, learn::scheduler_name) == 0)
      throw CLI::ValidationError("--model and --samples are for --scheduler gnn");
    if (options.schedulers.size() > 1 && !(options.schedule + options.perfetto).empty())
      throw CLI::ValidationError("--schedule and --perfetto take one scheduler");
  });
  return command.footer(
      "Examples:\n  tesela simulate g.json --gantt g.html\n"
      "  tesela simulate workflow.dax --workers 8 --scheduler heft,etf,lws\n"
      "  tesela simulate a.json b.json --arrivals 0,2.5 --machine h100-node --scheduler dmdas");
}

CLI::App* add_train(CLI::App& app, TrainOptions& options) {
  CLI::App& command = *app.add_subcommand("train", "Train a graph neural network to schedule");
  SimulateOptions& own = options.own;
  add_file(command, "graph", own.graphs, "/dev/stdin",
           "Your own graphs to train on (default: generated ones)");
  add_platform(command, own, "");
  add_recipe(command, options);
  add_count(command, "--held-out", options.held_out, 0,
            "Held-out cases to compare on (default: 315)")
      ->excludes("graph");
  add_file(command, "-o,--output", options.output, "/dev/stdout", "Write the best model here");
  add_file(command, "--report", options.report, "/dev/stdout", "Write an HTML page");
  add_file(command, "--checkpoint", options.checkpoint, "/dev/stdout",
           "Saved after each round (default: the model's name with .checkpoint)");
  command.add_flag("--resume", options.resume, "Go on from the checkpoint, if there is one");
  command.callback([&options, &own] {
    const bool has_platform = !own.machine.empty() || own.workers > 0;
    if (own.graphs.empty() == has_platform ||
        (!has_platform && (own.share.threads || own.share.gpus)))
      throw CLI::ValidationError("your own graphs and --machine or --workers go together");
    const learn::Recipe& recipe = options.recipe;
    if (std::max({recipe.imitation_rounds, recipe.search_rounds, recipe.cases,
                  options.held_out.value_or(0)}) > 100'000)
      throw CLI::ValidationError("there may be at most 100000 rounds and cases");
    if (options.output.empty() && recipe.rounds() > 0) throw CLI::RequiredError("--output");
  });
  return command.footer(
      "Examples:\n  tesela train -o model.json --report training.html\n"
      "  tesela train --variant all --seed 1:3 -o best.json --resume\n"
      "  tesela train a.dax b.dax --machine node.json --from shipped -o ours.json");
}

CLI::App* add_choose(CLI::App& app, ChooseOptions& options) {
  CLI::App& command =
      *app.add_subcommand("choose", "Rank profiled machines for a routine or a program");
  if (options.command.empty()) add_call(command, options.problem);
  add_file(
      command, "--base", options.base, "/dev/stdin",
      "For -- COMMAND: this machine's profile (default: the stored one, or else time its loops)")
      ->check([&options](const std::string& /*word*/) {
        return options.command.empty() ? "it goes with -- COMMAND" : "";
      });
  add_file(command, "--machine", options.machines, "/dev/stdin",
           "A profile or a cluster; may be repeated (default: all stored)")
      ->allow_extra_args(false);
  static const Names<bool> goals{{"time", false}, {"energy", true}};
  add_name(command, "--by", options.by_energy, goals, "What to minimise (default: time)");
  return command.footer(
      "Examples:\n  tesela choose potrf --n 20000\n"
      "  tesela choose getrf --n 50000 --machine node.json --machine h100-node\n"
      "  tesela choose --machine a.json --machine b.json -- ./solver input.dat");
}

}  // namespace tesela::cli
