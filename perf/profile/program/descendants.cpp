#include "perf/profile/program/descendants.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tesela::profile {
namespace {

namespace fs = std::filesystem;

/// Their folders in /proc. The process may end meanwhile.
std::vector<fs::path> threads_of(pid_t process) {
  std::vector<fs::path> threads;
  std::error_code gone;
  for (fs::directory_iterator thread("/proc/" + std::to_string(process) + "/task", gone), end;
       thread != end; thread.increment(gone)) {
    threads.push_back(thread->path());
  }
  return threads;
}

std::vector<pid_t> children_of(const std::vector<fs::path>& threads) {
  std::vector<pid_t> children;
  for (const fs::path& thread : threads) {
    std::ifstream list(thread / "children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

bool is_runnable(const fs::path& thread) {
  std::string status;
  std::getline(std::ifstream(thread / "stat"), status);
  // The state follows the name, which may hold any character.
  const std::size_t name_end = status.rfind(')');
  return name_end != std::string::npos && status.compare(name_end, 3, ") R") == 0;
}

int runnable_threads_under(const std::vector<pid_t>& processes) {
  int count = 0;
  for (const pid_t process : processes) {
    const std::vector<fs::path> threads = threads_of(process);
    count += static_cast<int>(std::ranges::count_if(threads, is_runnable)) +
             runnable_threads_under(children_of(threads));
  }
  return count;
}

}  // namespace

Descendants::Descendants() : earlier_(children_of(threads_of(getpid()))) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Descendants::~Descendants() { prctl(PR_SET_CHILD_SUBREAPER, 0); }

std::vector<pid_t> Descendants::children() const {
  std::vector<pid_t> own = children_of(threads_of(getpid()));
  std::erase_if(own, [&](pid_t child) { return std::ranges::count(earlier_, child) > 0; });
  return own;
}

int Descendants::runnable_threads() const { return runnable_threads_under(children()); }

void Descendants::bury_orphans(pid_t awaited) {
  for (const pid_t child : children()) {
    if (rusage usage{}; child != awaited && wait4(child, nullptr, WNOHANG, &usage) > 0)
      orphans_peak_bytes_ = std::max(orphans_peak_bytes_, Index{usage.ru_maxrss} * 1024);
  }
}

}  // namespace tesela::profile
