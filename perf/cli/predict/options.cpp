#include <pwd.h>
#include <unistd.h>

#include <filesystem>

#include "interfaces/io/fields.hpp"
#include "perf/cli/option_kinds.hpp"
#include "perf/cli/predict/commands.hpp"
#include "perf/cli/words.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::cli {
namespace {

using Action = PredictOptions::Action;
using predict::either;
using predict::is_known;
using predict::unknown;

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

double count_in(const std::string& word) {
  return read_count(word.substr(0, word.find('-', 1)), 1);  // the least of a range
}

double limit_in(const std::string& word) {
  if (predict::plain(word) == "infinite") return unknown;
  if (word.starts_with('-')) throw Error("a time limit cannot be negative");
  const double seconds = predict::read_duration(word, 60);
  return seconds > 0 ? seconds : unknown;
}

void add_submission(CLI::App& command, Submission& job) {
  const auto long_name = [](const std::string& option) {
    return option.substr(option.find("--") + 2);
  };
  const auto add_word = [&](const std::string& option, const char* help) {
    add_words(command, option, help, [&job, name = long_name(option)](const Words& words) {
      job.words[name] = words.back();
    })->type_name("NAME");
  };
  const auto add_amount = [&](const std::string& option, const char* type,
                              const std::function<double(const std::string&)>& read,
                              const char* help) {
    add_words(command, option, help, [&job, read, name = long_name(option)](const Words& words) {
      job.amounts[name] = read(words.back());
    })->type_name(type);
  };
  add_word("-u,--user", "Who submits it (default: you)");
  add_word("-J,--job-name", "Its name (default: the script's)");
  add_word("-p,--partition", "Its partition or queue");
  add_word("-A,--account", "Its account");
  add_amount("-t,--time", "TIME", limit_in, "Its time limit: minutes, or [D-]H:M:S");
  add_amount("-N,--nodes", "N", count_in, "Nodes");
  add_amount("-n,--ntasks", "N", count_in, "Tasks, of one processor each unless -c says more");
  add_amount("--ntasks-per-node", "N", count_in, "Tasks on each node");
  add_amount("-c,--cpus-per-task", "N", count_in, "Processors for each task");
  add_amount("-G,--gpus", "N", predict::read_gpus, "GPUs in all");
  add_amount("--gpus-per-node", "N", predict::read_gpus, "GPUs on each node");
  add_amount(
      "--gres", "LIST",
      [](const std::string& word) {
        return word.find("gpu") == std::string::npos ? unknown : predict::read_gpus(word);
      },
      "The same, as in gpu:2");
  add_amount("--mem", "SIZE", predict::read_memory, "Memory on each node, such as 16G");
  add_amount("--mem-per-cpu", "SIZE", predict::read_memory, "Memory for each processor");
}

Submission read_script(const std::string& path) {
  Submission job;
  CLI::App directives;
  directives.allow_extras()->set_help_flag();
  add_submission(directives, job);
  io::LineReader file(path);
  constexpr std::string_view prefix = "#SBATCH";
  const bool is_script = file.peek().starts_with("#!");
  constexpr std::size_t most_bytes = 1 << 16;
  std::size_t directive_bytes = 0;
  bool is_foreign = false;
  while (const auto line = file.next()) {
    const std::string_view text = io::trim(*line);
    if (text.find('\r') != std::string_view::npos) file.fail("lines must end in LF or CRLF");
    // sbatch too stops at the first command.
    if (!text.empty() && !text.starts_with('#')) break;
    for (const char* other : {"#PBS", "#BSUB", "#$ "}) is_foreign |= line->starts_with(other);
    if (!line->starts_with(prefix)) continue;
    directive_bytes += line->size();
    if (directive_bytes > most_bytes) file.fail("the #SBATCH lines may have at most 64 KiB");
    const std::size_t comment = std::min(line->find(" #"), line->find("\t#"));
    try {
      directives.parse(std::string(line->substr(0, comment).substr(prefix.size())));
    } catch (const CLI::Error& error) {
      file.fail(error.what());
    }
  }
  if (is_foreign && directive_bytes == 0) {
    throw Error(path +
                " is for another scheduler than Slurm: describe the job with options, such as -J, "
                "-t and -N");
  }
  if (!is_script && directive_bytes == 0) {
    throw Error(path + " is not a script: it starts with neither #! nor #SBATCH");
  }
  job.words.emplace("job-name", std::filesystem::path(path).filename());
  return job;
}

void add_size(CLI::App& command, const std::string& option, int& size, const std::string& help) {
  add_words(command, option, help, [&size](const Words& words) {
    size = read_count(words.back(), 1);
  })->type_name("N");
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
  add_size(command, "--nodes", options.nodes, "The cluster's size, if jobs take whole nodes");
  add_size(command, "--processors", options.processors, "Its size, if jobs share nodes");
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

predict::Request requested_job(const PredictOptions& options) {
  Submission job = options.submission;
  if (!options.script.empty()) {
    Submission script = read_script(options.script);
    job.words.merge(script.words);
    job.amounts.merge(script.amounts);
  }
  if (const passwd* self = job.words.contains("user") ? nullptr : getpwuid(getuid())) {
    job.words["user"] = self->pw_name;
  }
  const auto amount = [&](const char* name) {
    return job.amounts.emplace(name, unknown).first->second;
  };
  const double nodes =
      either(amount("nodes"), std::ceil(amount("ntasks") / amount("ntasks-per-node")));
  const double each = either(nodes, 1);
  double tasks = either(amount("ntasks"), each * amount("ntasks-per-node"));
  // sbatch gives a task to each node. With only the nodes given, the history knows better.
  if (is_known(amount("cpus-per-task")) || (!options.script.empty() && !is_known(nodes))) {
    tasks = either(tasks, each);
  }
  const double processors = tasks * either(amount("cpus-per-task"), 1);
  return {job.words["user"],
          job.words["job-name"],
          job.words["partition"],
          job.words["account"],
          unknown,
          amount("time"),
          nodes,
          processors,
          either(amount("gpus"), each * either(amount("gpus-per-node"), amount("gres"))),
          either(each * amount("mem"), processors * amount("mem-per-cpu")),
          {}};
}

}  // namespace tesela::cli
