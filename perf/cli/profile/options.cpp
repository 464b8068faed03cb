#include "perf/cli/option_kinds.hpp"
#include "perf/cli/profile/profile.hpp"

namespace tesela::cli {

CLI::App* add_profile(CLI::App& app, ProfileOptions& options) {
  CLI::App* command = app.add_subcommand("profile", "Measure this machine, and store its profile");
  // An empty word, as from an unset shell variable, must not pass for an absent one.
  const auto add_word = [&](const char* option, auto& value, const char* kind, const char* help) {
    return command->add_option(option, value, help)
        ->type_name(kind)
        ->check([](const std::string& word) { return word.empty() ? "it is empty" : ""; });
  };
  CLI::Option* output = add_word("-o,--output", options.output, "PATH",
                                 "A file or a folder (default: the folder of profiles)");
  CLI::Option* name =
      add_word("--name", options.name, "TEXT", "Its name (default: the devices' models)");
  CLI::Option* seconds = add_number(*command, "--seconds", options.seconds, 0.1, 3600,
                                    "The time to spend at most (default: 50)");
  CLI::Option* network =
      command->add_flag("--network", options.network,
                        "Under mpirun: measure only MPI, and add it to the profile that -o names");
  network->needs(output);
  CLI::Option* models =
      add_word("--import", options.models, "FILE",
               "Take kernel times from StarPU's model files, and measure nothing");
  models->excludes(seconds, network);
  CLI::Option* show = add_word("--show", options.show, "PATH",
                               "Check and print a profile or a cluster, by path or stored name");
  show->excludes(output, name, seconds, models);
  command->add_flag("--list", options.list, "List the folder of profiles")
      ->excludes(output, name, seconds, models, show);
  return command->footer(
      "Examples:\n  tesela profile\n  tesela profile -o node.json\n"
      "  mpirun -n 2 --map-by node tesela profile --network -o node.json\n"
      "  tesela profile --show cluster.json");
}

}  // namespace tesela::cli
