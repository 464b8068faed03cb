#pragma once

// Fails each call of each function in turn. FAULTS_SAMPLE=all tries every one; otherwise a sweep
// tries as many as it names, or that many times FAULTS_SAMPLE, drawn by FAULTS_SEED.

#include <string>
#include <vector>

#include "tests/faults/scenario.hpp"

namespace tesela::faults {

struct Sweep {
  Span span = Span::once;
  std::size_t sample = 0;
  /// Whether the fault meets a process's first call, or a later one.
  bool at_start = false;
  /// The functions that fail. None stands for all that are watched.
  std::vector<std::string_view> functions = {};  // NOLINT(readability-redundant-member-init)
};

std::vector<Fault> choose_faults(const Census& census, const Sweep& sweep);
std::string describe(const Scenario& scenario, const Fault& fault);

/// The same fault, and then none. Returns the first attempt's result, with any problem of either.
Result attempt_and_recover(Scenario scenario, const Fault& fault);

struct Tally {
  int tried = 0;
  int struck = 0;
  int errors = 0;
  int problems = 0;  ///< crashes and hangs among them; each is described on stderr
  Census census;

  [[nodiscard]] bool saw(std::string_view function) const;
};

/// These work in child processes, and the caller must never have used Tesela itself.
Tally run_sweep(const Scenario& scenario, const Sweep& sweep);
Tally try_each(const Scenario& scenario, const Sweep& sweep, const std::vector<Fault>& faults);

}  // namespace tesela::faults
