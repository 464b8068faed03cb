#include "perf/cli/profile/profile.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "interfaces/io/output_file.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"
#include "perf/profile/files.hpp"
#include "perf/profile/measure.hpp"
#include "perf/profile/parts.hpp"
#include "perf/profile/starpu_models.hpp"
#include "perf/profile/tuning.hpp"
#include "runtime/tuning.hpp"

namespace tesela::cli {
namespace {

namespace fs = std::filesystem;
using profile::Profile;

/// Where the profile goes. Making one finds out, before the long work, whether it can be written.
class Destination {
public:
  explicit Destination(const std::string& output)
      : path_(output.empty() ? profile::profile_folder() : fs::path(output)) {
    if (output == "-") path_ = "/dev/stdout";
    if (output.empty() || output.ends_with('/')) fs::create_directories(path_);
    io::require_writable(file_for(""));
  }

  [[nodiscard]] std::string file_for(const std::string& name) const {
    return fs::is_directory(path_) ? path_ / profile::file_name(name) : path_;
  }

private:
  fs::path path_;
};

void write(const std::string& path, const std::string& text) {
  io::write_file(path, text);
  fmt::print(stderr, "tesela profile: wrote {}\n", path);
}

/// Prints the report too.
void store(const Profile& found, const std::string& path, bool tunes_library, bool json) {
  const std::string text = profile::to_json(found);
  const bool on_stdout = io::takes_standard_output(path);
  if (!on_stdout) write(path, text);
  if (tunes_library) write(runtime::tuning_file(), runtime::to_text(profile::tuning_of(found)));
  if (json || on_stdout) print_text(text, stdout);
  if (!json) print_text(profile_text(found), on_stdout ? stderr : stdout);
}

std::string list_stored(bool json) {
  const std::vector<fs::path> files = profile::stored_files();
  if (json) return profile::to_json(files);
  if (files.empty()) return fmt::format("{} has no profile\n", profile::profile_folder().string());
  std::string text;
  for (const fs::path& file : files) text += file.string() + '\n';
  return text;
}

std::string show(const std::string& name, bool json) {
  const profile::Cluster cluster = profile::read_cluster(profile::find_file(name));
  return json ? profile::to_json(cluster) : cluster_text(cluster);
}

profile::Measurement measure(double seconds) {
  const profile::Stopwatch watch;
  return profile::measure_machine(seconds, [&](const std::string& part) {
    fmt::print(stderr, "tesela profile: {:4.1f} s  {}\n", watch.seconds(), part);
  });
}

/// Collective.
std::vector<profile::Link> time_messages([[maybe_unused]] const Ranks& ranks,
                                         [[maybe_unused]] double seconds) {
  Profile messages;
#if TESELA_MPI
  if (ranks.count() > 1) profile::measure_messages(messages, profile::Budget(seconds));
#endif
  return messages.links;
}

/// Runs `step` on the root while the others sleep. Collective.
void on_root(const Ranks& ranks, const std::function<void()>& step) {
  std::exception_ptr failure;
  try {
    if (ranks.is_root()) step();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
#if TESELA_MPI
  if (ranks.count() > 1) profile::wait_for_ranks();
#endif
  ranks.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace

void run_profile(const ProfileOptions& options, const Ranks& ranks, bool json) {
  if (options.list || !options.show.empty()) {
    on_root(ranks, [&] {
      print_text(options.list ? list_stored(json) : show(options.show, json), stdout);
    });
    return;
  }
  if (options.network && ranks.count() == 1)
    throw UsageError("--network needs two ranks: use mpirun");

  const profile::Budget budget(options.seconds);
  const bool imports = !options.models.empty();
  std::optional<Destination> destination;
  profile::Measurement result;
  on_root(ranks, [&] {
    if (options.network) result.profile = profile::read_profile(options.output);
    if (imports) result.profile = profile::import_starpu_models(options.models);
    destination.emplace(options.output);
  });
  std::vector<profile::Link> messages;
  if (!imports) messages = time_messages(ranks, budget.left() / (options.network ? 1 : 10));
  on_root(ranks, [&] {
    if (!options.network && !imports) result = measure(budget.left());
    Profile& found = result.profile;
    for (const profile::Link& link : messages) {
      std::erase_if(found.links, [&](const profile::Link& old) {
        return old.to == link.to && old.duplex == link.duplex;
      });
      found.links.push_back(link);
    }
    if (!options.name.empty()) found.name = options.name;
    store(found, destination.value().file_for(found.name), options.output.empty() && !imports,
          json);
    if (result.failures.empty()) return;
    throw Error(fmt::format("the profile is incomplete. {}", fmt::join(result.failures, "; ")));
  });
}

}  // namespace tesela::cli
