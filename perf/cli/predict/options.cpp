#include "perf/cli/option_kinds.hpp"
#include "perf/cli/predict/commands.hpp"

namespace tesela::cli {
namespace {

using Action = PredictOptions::Action;

std::pair<std::string, std::string> assignment(const std::string& word, const char* form) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) throw Error('"' + word + "\" is not " + form);
  return {word.substr(0, equals), word.substr(equals + 1)};
}

void store_column(const std::string& word, predict::Source& source) {
  const auto [role, column] = assignment(word, "ROLE=NAME");
  const Words roles = predict::role_names();
  if (std::ranges::count(roles, role) == 0) {
    throw Error('"' + role + "\" is not one of " + CLI::detail::join(roles, ", "));
  }
  const std::size_t colon = column.rfind(':');
  source.columns[role] = {column.substr(0, colon),
                          colon == std::string::npos ? "" : column.substr(colon + 1)};
}

void add_table(CLI::App& command, predict::Source& source) {
  add_words(command, "--column",
            "The column for a role, with a unit if need be, as in energy=e:kWh. The roles: " +
                CLI::detail::join(predict::role_names(), ", "),
            [&source](const Words& words) {
              for (const std::string& word : words) store_column(word, source);
            })
      ->delimiter(',')
      ->type_name("ROLE=NAME[:UNIT]");
  add_words(command, "--dates", "The order in dates such as 1/2/2024",
            [&source](const Words& words) {
              source.dates = words.back() == "dmy" ? predict::DateOrder::day_first
                                                   : predict::DateOrder::month_first;
            })
      ->check(CLI::IsMember({"dmy", "mdy"}));
}

void add_history(CLI::App& command, predict::Source& source) {
  add_file(command, "history", source.path, "/dev/stdin",
           "sacct -P output, a PBS accounting log, SWF, CSV, or a sweep of tesela bench")
      ->required();
  add_table(command, source);
  add_words(command, "--param", "Columns of job parameters, which are known at submission",
            [&source](const Words& words) {
              constexpr std::size_t most = 64;
              if (words.size() > most) throw Error("a job may have at most 64 parameters");
              source.parameters = words;
            })
      ->delimiter(',')
      ->type_name("LIST");
  add_file(command, "--join", source.join, "/dev/stdin", "A CSV with more columns, by job id");
  add_file(command, "--power", source.power, "/dev/stdin",
           "A CSV of node, time and watts, to give jobs their energy");
}

void add_model(CLI::App& command, PredictOptions& options) {
  add_file(command, "model", options.model, "/dev/stdin", "From tesela predict fit")->required();
}

void add_fit(CLI::App& command, PredictOptions& options) {
  add_history(command, options.source);
  add_file(command, "-o,--output", options.output, "/dev/stdout", "Write the model here")
      ->required();
  command.footer(
      "Examples:\n  tesela predict fit sacct.txt -o cluster.model\n"
      "  tesela predict fit runs.csv --column time=wall,energy=e:kWh --param n,solver -o "
      "runs.model");
}

void add_job(CLI::App& command, PredictOptions& options) {
  add_model(command, options);
  add_file(command, "script", options.script, "/dev/stdin",
           "An sbatch script; options override it");
  add_submission(command, options.submission);
  add_words(command, "--param", "The job's parameters",
            [&options](const Words& words) {
              for (const std::string& word : words) {
                const auto [name, value] = assignment(word, "NAME=VALUE");
                options.parameters[name] = value;
              }
            })
      ->delimiter(',')
      ->type_name("NAME=VALUE");
  command.footer(
      "Examples:\n  tesela predict job cluster.model relax.sbatch\n"
      "  tesela predict job cluster.model --job-name relax --nodes 4 --time 8:00:00");
}

void add_queue(CLI::App& command, PredictOptions& options) {
  add_model(command, options);
  add_file(command, "jobs", options.source.path, "/dev/stdin",
           "The running and waiting jobs: from squeue, or in any format of a history")
      ->required();
  add_count(command, "--nodes", options.nodes, 1, "The cluster's size, if jobs take whole nodes");
  add_count(command, "--processors", options.processors, 1, "Its size, if jobs share nodes");
  command.get_option("--nodes")->excludes("--processors");
  command
      .add_option("--at", options.at, "Take the queue as it was then (default: when the file ends)")
      ->type_name("DATE");
  add_table(command, options.source);
  add_file(command, "-o,--output", options.output, "/dev/stdout", "Write a page of plots here");
  command.footer(
      "Example:\n  squeue -a -r -o '%i|%u|%j|%P|%a|%T|%l|%D|%C|%Q|%V|%S|%M' >queue.txt\n"
      "  tesela predict queue cluster.model queue.txt --nodes 128 -o queue.html");
}

void add_evaluate(CLI::App& command, PredictOptions& options) {
  add_history(command, options.source);
  add_file(command, "--predictions", options.output, "/dev/stdout",
           "Write each job's prediction here, as CSV");
  command.footer("Example:\n  tesela predict evaluate KTH-SP2.swf --predictions jobs.csv");
}

}  // namespace

CLI::App* add_predict(CLI::App& app, PredictOptions& options, bool& json) {
  CLI::App* parent =
      app.add_subcommand("predict", "Predict jobs' run time and energy from a cluster's history");
  parent->require_subcommand(0, 1)->footer(
      "Example:\n  tesela predict fit sacct.txt -o cluster.model\n"
      "  tesela predict job cluster.model relax.sbatch --json");
  parent->callback([parent] {
    if (parent->get_subcommands().empty()) throw CLI::RequiredError("fit, job, queue or evaluate");
  });
  const auto add = [&](const char* name, Action action, const char* help) -> CLI::App& {
    CLI::App& command = *parent->add_subcommand(name, help);
    command.add_flag("--json", json, "Print one JSON object");
    command.callback([&options, action] {
      options.action = action;
      if (action == Action::queue && options.nodes + options.processors == 0) {
        throw CLI::RequiredError("--nodes or --processors");
      }
    });
    return command;
  };
  add_fit(add("fit", Action::fit, "Learn a model from a history"), options);
  add_job(add("job", Action::job, "Predict one job, and suggest its time limit"), options);
  add_queue(add("queue", Action::queue, "Predict a queue's start times, load and power"), options);
  add_evaluate(add("evaluate", Action::evaluate, "Measure the errors on a history's last 30%"),
               options);
  return parent;
}

}  // namespace tesela::cli
