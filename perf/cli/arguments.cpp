#include "perf/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include <sstream>

#include "perf/cli/bench/options.hpp"
#include "perf/cli/option_kinds.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/sparse_arguments.hpp"
#include "perf/cli/words.hpp"

namespace tesela::cli {
namespace {

/// Leaves out which options need or exclude others, which the errors tell, and wraps long lines.
struct HelpFormatter : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_type_size() == 0) return "";
    return ' ' + option->get_type_name();
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    constexpr std::size_t width = 70;
    std::string text = option->get_description() +
                       (option->get_required() && !option->get_positional() ? " (required)" : "");
    for (std::size_t line = 0; text.size() > line + width; ++line) {
      line = text.rfind(' ', line + width);
      text.at(line) = '\n';
    }
    return text;
  }
};

CLI::App* add_info(CLI::App& app) {
  return app.add_subcommand("info", "Show the devices, the kernels chosen and the build options")
      ->footer("Example:\n  tesela info --json");
}

CLI::App* add_solve(CLI::App& app, SolveOptions& options) {
  CLI::App* command = app.add_subcommand("solve", "Solve A X = B from Matrix Market files");
  CLI::Option* matrix =
      add_file(*command, "A", options.matrix, "/dev/stdin", "A square, tall or wide matrix");
  add_file(*command, "B", options.right_hand_sides, "/dev/stdin",
           "Right-hand sides (default: A times ones)");
  add_file(*command, "-o,--output", options.output, "/dev/stdout", "Write X here, in array format");
  const auto store_method = [&options](const std::string& word) {
    options.by_cg = word == "cg";
    if (!options.by_cg) options.method = value_of(method_names, word);
  };
  Words methods;
  for (const auto& [name, method] : method_names) methods.push_back(name);
  methods.emplace_back("cg");
  command
      ->add_option_function<std::string>("--method", store_method,
                                         "A factorization, or conjugate gradients (default: auto)")
      ->type_name("NAME")
      ->transform(CLI::IsMember(methods, CLI::ignore_case));
  add_count(*command, "--random", options.random, 1, "Solve a generated system of this order")
      ->excludes(matrix);
  const CLI::App* cg_options = add_cg_options(*command, options.cg);
  command->callback([&options, cg_options] {
    if (options.by_cg && options.random > 0)
      throw CLI::ValidationError("--random is dense: for conjugate gradients see tesela bench cg");
    if (cg_options->count_all() > 0 && (options.method != Method::automatic || options.random > 0))
      throw CLI::ValidationError(
          "the options of conjugate gradients need a file, and --method cg or auto");
    if (options.matrix.empty() && options.random == 0) throw CLI::RequiredError("A or --random");
  });
  return command->footer(
      "Examples:\n  tesela solve A.mtx B.mtx -o X.mtx\n  mpirun -n 4 tesela solve A.mtx.gz\n"
      "  tesela solve --random 8000 --method lu\n"
      "  tesela solve A.mtx --method cg --tolerance 1e-10 --history residuals.csv");
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  CLI::App app("Dense linear algebra on CPU cores, GPUs and MPI ranks", "tesela");
  app.set_version_flag("--version", "tesela " TESELA_VERSION);
  app.require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer(
      "Each command has its own --help, and --json.\n\n"
      "Examples:\n  tesela solve A.mtx B.mtx -o X.mtx\n  tesela profile\n"
      "  tesela bench potrf --n 500:4000:x2 -o sweep.html -o sweep.csv\n"
      "  tesela graph potrf --n 8000 -o g.json\n  tesela simulate g.json --gantt g.html\n"
      "  tesela choose potrf --n 8000");

  SolveOptions solve_options;
  BenchOptions bench_options;
  CgBenchOptions cg_bench_options;
  ProfileOptions profile_options;
  GraphOptions graph_options;
  SimulateOptions simulate_options;
  PredictOptions predict_options;
  ChooseOptions choose_options;
  TrainOptions train_options;
  if (count > 1 && std::string_view(words[1]) == "choose") {
    // CLI11 would take the program for a routine.
    const auto* const dashes = std::find(words, words + count, std::string_view("--"));
    if (dashes < words + count) choose_options.command.assign(dashes + 1, words + count);
    count = static_cast<int>(dashes - words);
  }
  bool json = false;
  const auto with_json = [&](CLI::App* command) {
    command->add_flag("--json", json, "Print one JSON object");
    return command;
  };
  const CLI::App* info_command = with_json(add_info(app));
  const CLI::App* solve_command = with_json(add_solve(app, solve_options));
  const Words all(words, words + count);
  const bool times_cg = count > 2 && all[1] == "bench" && all[2] == "cg";
  const CLI::App* bench_command = with_json(times_cg ? add_cg_bench(app, cg_bench_options)
                                                     : add_bench(app, bench_options, all));
  const CLI::App* profile_command = with_json(add_profile(app, profile_options));
  const CLI::App* graph_command = with_json(add_graph(app, graph_options));
  const CLI::App* simulate_command = with_json(add_simulate(app, simulate_options));
  const CLI::App* choose_command = with_json(add_choose(app, choose_options));
  const CLI::App* train_command = with_json(add_train(app, train_options));
  const CLI::App* predict_command = add_predict(app, predict_options, json);

  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    std::ostringstream text;
    const bool is_error = app.exit(error, text, text) != 0;
    return {Notice{(is_error ? "tesela: " : "") + text.str(), is_error}};
  }
  if (info_command->parsed()) return {InfoOptions{}, json};
  if (solve_command->parsed()) return {solve_options, json};
  if (times_cg) return {cg_bench_options, json};
  if (bench_command->parsed()) return {bench_options, json};
  if (profile_command->parsed()) return {profile_options, json};
  if (graph_command->parsed()) return {graph_options, json};
  if (simulate_command->parsed()) return {simulate_options, json};
  if (choose_command->parsed()) return {choose_options, json};
  if (train_command->parsed()) return {train_options, json};
  if (predict_command->parsed()) return {predict_options, json};
  return {Notice{app.help(), true}};
}

}  // namespace tesela::cli
