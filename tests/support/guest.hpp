#pragma once

// Tesela as a guest in someone else's process.

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include <boost/test/unit_test.hpp>

#include <tesela/machine.hpp>

namespace tesela::test {

/// Large enough to run as tasks.
constexpr int large_order = 600;

// How tests/runtime/guest.cpp reaches the library: linked, or as the drop-in library opens it.
namespace guest {

/// Makes a call, and checks its result or, for an indefinite matrix, how it fails.
bool is_right(int n = large_order, bool definite = true);
Index starts();
int cores();
void stop();

}  // namespace guest

/// Those in any of the states, by the kernel's letters.
inline int threads(std::string_view states = "RSDT") {
  int count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    if (!std::getline(std::ifstream(thread.path() / "stat"), status)) continue;
    if (states.find(status.at(status.rfind(')') + 2)) != std::string_view::npos) ++count;
  }
  return count;
}

/// Runs `body` in a child, beside `meanwhile`, and returns what the child wrote up to its end.
inline std::string output_of_child(
    const std::function<bool()>& body, const std::function<void()>& meanwhile = [] {}) {
  std::FILE* const file = std::tmpfile();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(file), STDOUT_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    std::exit(body() ? 0 : 1);
  }
  meanwhile();
  int status = -1;
  waitpid(child, &status, 0);
  BOOST_TEST(status == 0);
  std::string output(1000, ' ');
  BOOST_REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
  output.resize(std::fread(output.data(), 1, output.size(), file));
  std::fclose(file);
  return output;
}

/// After `call`, signal handlers and affinity must be as before, and the workers asleep.
inline void check_leaves_no_trace(const std::function<void()>& call) {
  const auto state = [] {
    std::vector<void (*)(int)> handlers;
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      handlers.push_back(action.sa_handler);
    }
    std::array<unsigned long, 16> mask{};
    sched_getaffinity(0, sizeof(mask), reinterpret_cast<cpu_set_t*>(mask.data()));
    return std::pair(handlers, mask);
  };
  const auto before = state();
  const int threads_before = threads();
  call();
  BOOST_TEST((state() == before));
  BOOST_TEST(threads() > threads_before);
  int running = threads("R");
  for (int attempt = 0; attempt < 500 && running > 1; ++attempt, running = threads("R"))
    usleep(10000);
  BOOST_TEST(running == 1);
}

}  // namespace tesela::test
