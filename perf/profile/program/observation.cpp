#include "perf/profile/program/observation.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>
#include <thread>

#include "perf/bench/argv.hpp"
#include "perf/profile/program/descendants.hpp"
#include "perf/profile/program/events.hpp"
#include "perf/profile/program/sites.hpp"
#include "perf/profile/timing.hpp"

namespace tesela::profile {
namespace {

constexpr std::size_t most_slices = 256;

/// The terminal interrupts the command too, which may choose to go on. Unlike an ignored signal, a
/// handler does not pass to the command.
class DeferredInterrupt {
public:
  DeferredInterrupt() : before_(std::signal(SIGINT, SIG_IGN)) {
    if (before_ != SIG_IGN) std::signal(SIGINT, [](int) {});
  }
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt() { std::signal(SIGINT, before_); }

private:
  sighandler_t before_;
};

pid_t start(std::vector<std::string> command, int output) {
  const std::vector<char*> words = bench::argv_of(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  // If it were ignored, the command's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  // The command's peak of memory starts from this process's, which is reset to its present size.
  std::ofstream("/proc/self/clear_refs") << 5;
  pid_t id = 0;
  const int error = posix_spawnp(&id, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  return id;
}

void join_pairs(std::vector<Slice>& slices) {
  for (std::size_t k = 0; k < slices.size() / 2; ++k)
    slices[k] = slices[2 * k] += slices[2 * k + 1];
  slices.resize(slices.size() / 2);
}

}  // namespace

double Slice::seconds() const {
  double sum = 0;
  for (const auto& [threads, part] : seconds_by_threads) sum += part;
  return sum;
}

Slice& Slice::operator+=(const Slice& other) {
  for (const auto& [threads, part] : other.seconds_by_threads) seconds_by_threads[threads] += part;
  for (const auto& [site, part] : other.cpu_seconds_by_site) cpu_seconds_by_site[site] += part;
  misses.branches += other.misses.branches;
  misses.last_cache += other.misses.last_cache;
  return *this;
}

Observation observe(const std::vector<std::string>& command, int output) {
  Events events;
  Sites sites;
  std::vector<Slice> slices(1);
  double slice_seconds = 0.05;
  std::optional<DeferredInterrupt> interrupt(std::in_place);
  Descendants descendants;
  const Stopwatch watch;
  const pid_t id = start(command, output);
  int status = 0;
  rusage usage{};
  // A command that has ended before the first look still takes some time.
  for (double last = 0, pause = 0; last == 0 || wait4(id, &status, WNOHANG, &usage) == 0;) {
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    if (slices.back().seconds() >= slice_seconds) {
      if (slices.size() == most_slices) {
        join_pairs(slices);
        slice_seconds *= 2;
      }
      slices.emplace_back();
    }
    Slice& slice = slices.back();
    const double now = watch.seconds();
    slice.seconds_by_threads[descendants.runnable_threads()] += now - last;
    descendants.bury_orphans(id);
    events.take_samples([&](const Sample& sample) {
      if (const auto site = sites.add(sample))
        slice.cpu_seconds_by_site[*site] += Events::sample_seconds;
    });
    events.add_misses(slice.misses);
    last = now;
    // Watching takes at most a fiftieth of one core, unless samples would be lost.
    pause = std::clamp(50 * (watch.seconds() - now), 0.005, 0.1);
  }
  interrupt.reset();
  descendants.bury_orphans(id);
  // A script that runs this stops only if it sees the signal.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) std::raise(SIGINT);
  if (WIFSIGNALED(status))
    throw Error(fmt::format("{} was ended by signal {}", command[0], WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0)
    throw Error(fmt::format("{} failed with status {}", command[0], WEXITSTATUS(status)));
  const Index peak_bytes =
      std::max(Index{usage.ru_maxrss} * 1024, descendants.orphans_peak_bytes());
  return {slices, sites.all(static_cast<double>(peak_bytes)), peak_bytes, events.has_samples(),
          events.has_counters()};
}

}  // namespace tesela::profile
