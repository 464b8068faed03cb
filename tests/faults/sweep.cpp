#include "tests/faults/sweep.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <random>
#include <span>

namespace tesela::faults {
namespace {

/// What a child leaves for its parent.
struct Shared {
  std::atomic<std::size_t> next = 0;
  Tally tally;
};

Shared& shared() {
  static void* const memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return *static_cast<Shared*>(memory);
}

std::string_view variable(const char* name, std::string_view otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// Returns what was wrong with the child's end. It counts naps, so that a pause is no hang.
std::string in_child(const std::function<void()>& work) {
  constexpr int most_naps = 300;
  std::array<int, 2> alive{};
  std::fflush(nullptr);
  if (pipe(alive.data()) != 0) return "there is no pipe";
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { work(); }();
    std::exit(0);
  }
  close(alive[1]);
  pollfd end{alive[0], POLLIN, 0};
  int naps = 0;
  for (std::size_t at = shared().next; naps < most_naps && poll(&end, 1, 100) <= 0;)
    naps = std::exchange(at, shared().next) == shared().next ? naps + 1 : 0;
  close(alive[0]);
  if (naps == most_naps) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (naps == most_naps) return "it hangs";
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return status == 0 ? "" : "the exit status is " + std::to_string(WEXITSTATUS(status));
}

void complain(const Scenario& scenario, const Fault& fault, const std::string& problem) {
  if (problem.empty()) return;
  ++shared().tally.problems;
  std::fprintf(stderr, "PROBLEM: %s: %s\n", describe(scenario, fault).c_str(), problem.c_str());
}

std::string problem_without_a_fault(const Scenario& scenario) {
  const Result result = attempt(scenario);
  return result.error.value_or(result.problem);
}

}  // namespace

std::vector<Fault> choose_faults(const Census& census, const Sweep& sweep) {
  std::vector<std::vector<Fault>> by_function;
  for (const Fault& last : std::span(census.last_calls.data(), census.size)) {
    if (!sweep.functions.empty() && std::ranges::count(sweep.functions, last.name()) == 0) continue;
    std::vector<Fault>& faults = by_function.emplace_back();
    for (long nth = 1; nth <= last.nth; ++nth)
      faults.push_back(Fault::of(last.name(), nth, sweep.span));
  }
  std::ranges::sort(by_function, {}, [](const auto& faults) { return faults[0].name(); });
  static std::mt19937 engine(std::stoul(std::string(variable("FAULTS_SEED", "1"))));
  std::ranges::shuffle(by_function, engine);
  for (std::vector<Fault>& faults : by_function) std::ranges::shuffle(faults, engine);

  // The functions take turns, so that a sample has the rare ones too.
  std::vector<Fault> chosen;
  for (; !by_function.empty();
       std::erase_if(by_function, [](const auto& left) { return left.empty(); })) {
    for (std::vector<Fault>& faults : by_function) {
      chosen.push_back(faults.back());
      faults.pop_back();
    }
  }
  if (const std::string factor(variable("FAULTS_SAMPLE", "1")); factor != "all")
    chosen.resize(std::min<std::size_t>(chosen.size(), sweep.sample * std::stoul(factor)));
  return chosen;
}

std::string describe(const Scenario& scenario, const Fault& fault) {
  constexpr std::array spans{"", " and later ones", " loses the devices"};
  constexpr std::array places{" on the host", " on a device", " on a grid"};
  return std::string(scenario.routine) + places.at(static_cast<std::size_t>(scenario.place)) +
         ", call " + std::to_string(fault.nth) + " of " + std::string(fault.name()) +
         spans.at(static_cast<std::size_t>(fault.span));
}

Result attempt_and_recover(Scenario scenario, const Fault& fault) {
  Result result = attempt(scenario, fault);
  if (result.error && !result.struck && scenario.grid.size() == 1)
    result.problem = "an error with no cause: " + *result.error;
  if (fault.span == Span::devices_lost && scenario.place == Place::device)
    scenario.place = Place::host;
  const std::string next = problem_without_a_fault(scenario);
  if (result.problem.empty() && !next.empty()) result.problem = "in the next call, " + next;
  return result;
}

bool Tally::saw(std::string_view function) const {
  return std::ranges::count(std::span(census.last_calls.data(), census.size), function,
                            &Fault::name) > 0;
}

Tally try_each(const Scenario& scenario, const Sweep& sweep, const std::vector<Fault>& faults) {
  Shared& state = *new (&shared()) Shared();
  const bool one_a_process = sweep.at_start || sweep.span == Span::devices_lost;
  const auto try_some = [&] {
    if (!sweep.at_start) complain(scenario, {}, problem_without_a_fault(scenario));
    do {
      const Fault& fault = faults[state.next++];
      const Result result = attempt_and_recover(scenario, fault);
      complain(scenario, fault, result.problem);
      state.tally.struck += result.struck ? 1 : 0;
      state.tally.errors += result.error ? 1 : 0;
    } while (!one_a_process && state.next < faults.size());
  };
  while (state.next < faults.size()) {
    const std::size_t first = state.next;
    const std::string ending = in_child(try_some);
    if (state.next == first) ++state.next;
    complain(scenario, faults[state.next - 1], ending);
  }
  state.tally.tried = static_cast<int>(faults.size());
  return state.tally;
}

Tally run_sweep(const Scenario& scenario, const Sweep& sweep) {
  Shared& state = *new (&shared()) Shared();
  const std::string ending = in_child([&] {
    for (int run = sweep.at_start ? 1 : 0; run < 2; ++run)
      complain(scenario, {}, problem_without_a_fault(scenario));
    state.tally.census = census();
  });
  complain(scenario, {}, ending);
  const Tally counted = state.tally;
  if (counted.problems > 0) return counted;
  Tally tally = try_each(scenario, sweep, choose_faults(counted.census, sweep));
  tally.census = counted.census;
  return tally;
}

}  // namespace tesela::faults
