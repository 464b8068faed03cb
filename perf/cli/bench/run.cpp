#include "perf/cli/bench/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>

#include "interfaces/io/output_file.hpp"
#include "perf/bench/interruption.hpp"
#include "perf/cli/bench/formats.hpp"
#include "perf/cli/bench/table.hpp"
#include "perf/cli/bench/tuning.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {
namespace {

/// On a terminal, one line that is rewritten. Elsewhere a line for each point, unless the table
/// goes to the same stream.
class StatusLine {
public:
  explicit StatusLine(bool beside_table) : beside_table_(beside_table) {}

  void show(const std::string& point, int round, int rounds) {
    if (on_terminal_) {
      const std::string stage =
          round == 0 ? "warm-up" : fmt::format("round {} of {}", round, rounds);
      // A line that wraps could not be erased.
      fmt::print(stderr, "\r{:.58}: {}\033[K", point, stage);
    } else if (!beside_table_ && point != shown_) {
      fmt::print(stderr, "{}\n", point);
    }
    shown_ = point;
  }

  void clear() const {
    if (on_terminal_) fmt::print(stderr, "\r\033[K");
  }

private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool beside_table_;
  std::string shown_;
};

void print_failures(const bench::Point& point) {
  for (const bench::Result& result : point.results) {
    if (result.failure.empty()) continue;
    print_text(fmt::format("tesela: {} failed: {}\n", result.contender, result.failure), stderr);
  }
}

/// The output files, which follow the sweep so that even a killed one leaves its results.
class Outputs {
public:
  explicit Outputs(std::vector<std::string> paths) : paths_(std::move(paths)) {
    for (const std::string& path : paths_) io::require_writable(path);
  }

  /// Takes at most a twentieth of the sweep's time.
  void keep_up(const BenchReport& report) {
    const auto start = Clock::now();
    if (start < due_) return;
    for (const std::string& path : paths_) {
      // What goes into a pipe cannot be replaced.
      if (!std::filesystem::is_other(path) && !io::is_standard_output(path)) write(path, report);
    }
    due_ = start + 20 * (Clock::now() - start);
  }

  /// With no points, an earlier run's files stay.
  void finish(const BenchReport& report) const {
    if (report.points.empty()) return;
    for (const std::string& path : paths_) write(path, report);
  }

private:
  using Clock = std::chrono::steady_clock;

  static void write(const std::string& path, const BenchReport& report) {
    io::write_file(path, format_for(path)(report));
  }

  std::vector<std::string> paths_;
  Clock::time_point due_;
};

/// Its contenders' processes have ended when this returns.
BenchReport measure(const BenchOptions& options, Outputs& outputs, std::FILE* stream) {
  bench::Benchmark benchmark(options.sweep);
  BenchReport report{options.arguments, benchmark.machine(), {}, benchmark.points().size()};
  const Table table(benchmark.points());
  StatusLine status(stream == stderr);
  print_text(table.heading(report.machine), stream);
  bench::defer_interruptions();
  try {
    for (std::size_t k = 0; k < report.planned; ++k) {
      const std::string name =
          fmt::format("[{}/{}] {}", k + 1, report.planned, title(benchmark.points()[k]));
      report.points.push_back(
          benchmark.measure(k, [&](int round, int rounds) { status.show(name, round, rounds); }));
      outputs.keep_up(report);
      status.clear();
      print_text(table.rows(report.points.back()), stream);
      print_failures(report.points.back());
    }
  } catch (const bench::Interrupted&) {
    status.clear();
  }
  return report;
}

}  // namespace

bool run_bench(const BenchOptions& options, bool json) {
  Outputs outputs(options.outputs);
  // With --json the table shows progress.
  std::FILE* stream = json ? stderr : stdout;
  const BenchReport report = measure(options, outputs, stream);

  // Files first, since Ctrl-C also ends what reads from a pipe.
  outputs.finish(report);
  if (json) print_text(bench_json(report), stdout);
  print_text(Table(report.points).summary(report.points), stream);
  if (const auto best = best_settings(report.points); !best.empty()) {
    print_text(fmt::format("\nEach at its best settings:\n{}\n", fmt::join(best, "\n")), stream);
  }
  if (!report.is_complete()) {
    fmt::print(stderr, "tesela: interrupted after {} of {} points\n", report.points.size(),
               report.planned);
  }
  bench::allow_interruptions();
  if (bench::interruption() != 0) std::raise(bench::interruption());
  return std::ranges::none_of(report.points, &bench::Point::has_failure);
}

}  // namespace tesela::cli
