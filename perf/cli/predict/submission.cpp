#include "perf/cli/predict/submission.hpp"

#include <pwd.h>
#include <unistd.h>

#include <filesystem>

#include "interfaces/io/fields.hpp"
#include "perf/cli/option_kinds.hpp"
#include "perf/predict/formats/values.hpp"

namespace tesela::cli {
namespace {

using predict::either;
using predict::is_known;
using predict::unknown;

double count_in(const std::string& word) {
  return read_count(word.substr(0, word.find('-', 1)), 1);  // the least of a range
}

double limit_in(const std::string& word) {
  if (predict::plain(word) == "infinite") return unknown;
  if (word.starts_with('-')) throw Error("a time limit cannot be negative");
  const double seconds = predict::read_duration(word, 60);
  return seconds > 0 ? seconds : unknown;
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

}  // namespace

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

predict::Request requested_job(Submission job, const std::string& script_path) {
  if (!script_path.empty()) {
    Submission script = read_script(script_path);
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
  if (is_known(amount("cpus-per-task")) || (!script_path.empty() && !is_known(nodes))) {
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
