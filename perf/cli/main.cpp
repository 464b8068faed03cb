#include <cstdio>
#include <optional>

#include "interfaces/io/fields.hpp"
#include "perf/cli/arguments.hpp"
#include "perf/cli/outputs.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {
namespace {

enum Status { success, failure, bad_usage };

/// Runs a command and prints its report.
struct Runner {
  const Ranks& ranks;
  bool json = false;

  void print(const std::string& text, std::FILE* stream = stdout) const {
    if (ranks.is_root()) print_text(text, stream);
  }

  Status operator()(const Notice& notice) const {
    print(notice.text, notice.is_error ? stderr : stdout);
    return notice.is_error ? bad_usage : success;
  }

  Status operator()(InfoOptions /*options*/) const {
    run_info(ranks, json);
    return success;
  }

  Status operator()(const SolveOptions& options) const {
    run_solve(options, ranks, json);
    return success;
  }

  Status operator()(const ProfileOptions& options) const {
    run_profile(options, ranks, json);
    return success;
  }

  Status operator()(const GraphOptions& options) const {
    if (ranks.is_root()) run_graph(options, json);
    return success;
  }

  Status operator()(const SimulateOptions& options) const {
    if (ranks.is_root()) run_simulate(options, json);
    return success;
  }

  Status operator()(const ChooseOptions& options) const {
    if (ranks.is_root()) print(run_choose(options, json));
    return success;
  }

  Status operator()(const TrainOptions& options) const {
    if (ranks.is_root()) run_train(options, json);
    return success;
  }

  Status operator()(const PredictOptions& options) const {
    if (ranks.is_root()) print(run_predict(options, json));
    return success;
  }

  Status operator()(const CgBenchOptions& options) const {
    return run_cg_bench(options, ranks, json) ? success : failure;
  }

  Status operator()(const BenchOptions& options) const {
    if (options.is_rank) {
      bench::serve_as_rank(options.sweep);
      return success;
    }
    if (ranks.count() > 1)
      throw UsageError("bench launches ranks by itself: run it alone, with --grid");
    return run_bench(options, json) ? success : failure;
  }
};

}  // namespace
}  // namespace tesela::cli

int main(int count, char** words) {
  using namespace tesela::cli;
  std::optional<Ranks> ranks;
  try {
    const Arguments arguments = parse_arguments(count, words);
    return std::visit(Runner{ranks.emplace(), arguments.json}, arguments.command);
  } catch (const std::exception& error) {
    const std::string message = tesela::io::printable(explain(error), "\n\t");
    if (!ranks || ranks->is_root()) std::fprintf(stderr, "tesela: %s\n", message.c_str());
    return dynamic_cast<const UsageError*>(&error) ? bad_usage : failure;
  }
}
