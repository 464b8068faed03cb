#include "perf/cli/bench/options.hpp"

#include <filesystem>

#include "perf/cli/bench/formats.hpp"
#include "perf/cli/named_options.hpp"
#include "perf/cli/report.hpp"
#include "perf/cli/words.hpp"
#include "perf/learn/names.hpp"
#include "runtime/policy.hpp"

namespace tesela::cli {
namespace {

/// One of Tesela's settings, which "auto" leaves alone.
template <class Value, class Read>
void add_setting(CLI::App& command, const std::string& option, bench::Choices<Value>& values,
                 Read read, const std::string& help) {
  const auto read_choices = [read](const std::string& word) {
    if (word == "auto") return bench::Choices<Value>(1);
    const auto chosen = read(word);
    return bench::Choices<Value>(chosen.begin(), chosen.end());
  };
  add_list(command, option, values, read_choices, help + " (default: auto)");
}

auto counts_from(int least) {
  return [least](const std::string& word) { return read_counts(word, least); };
}

auto numbers_within(double least, double most) {
  return [=](const std::string& word) { return std::vector{read_number(word, least, most)}; };
}

template <class Read>
auto one(Read read) {
  return [read](const std::string& word) { return std::vector{read(word)}; };
}

void add_problem_axes(CLI::App& command, bench::Sweep& sweep) {
  take_routines(*command.add_option("routine", sweep.routines, "all, or some of")->delimiter(','),
                {"all"});
  add_list(command, "--n", sweep.sizes, counts_from(1),
           "Orders of the matrices, or their shorter sides")
      ->required()
      ->allow_extra_args();
  add_list(
      command, "--aspect", sweep.aspects, numbers_within(1e-6, 1e6),
      "Rows over columns, where a routine takes any shape (default: 1, and 2 for least squares)");
  add_list(command, "--nrhs", sweep.right_hand_sides, counts_from(1),
           "Right-hand sides of a solver (default: 1)");
  add_list(command, "--condition", sweep.conditions, numbers_within(1, 1e18),
           "Of the matrix of solve, solve_positive, dsgesv and dsposv (default: 1e2)");
  add_names(command, "--type", sweep.types, type_names, "Scalar types (default: d)");
  add_names(command, "--uplo", sweep.triangles, triangle_names, "Triangles (default: lower)");
  add_names(command, "--memory", sweep.memories, memory_names,
            "Where the operands are (default: host, and device if there is a GPU)");
}

void add_running_axes(CLI::App& command, bench::Sweep& sweep) {
  add_names(command, "--interface", sweep.interfaces, interface_names,
            "Tesela's C++ API, or its LAPACK or ScaLAPACK library (default: cpp)");
  add_setting(command, "--threads", sweep.threads, counts_from(0),
              "CPU threads of Tesela and the peers, in each rank");
  add_setting(command, "--gpus", sweep.gpus, counts_from(0), "GPUs that Tesela must use");
  add_setting(command, "--tile", sweep.tiles, read_tiles, "Tiles, such as 256 or 4096x512");
  add_setting(command, "--gpu-memory", sweep.gpu_memories, one(read_bytes),
              "What Tesela may fill on each GPU, such as 1.5G");
  const auto read_scheduler = [](const std::string& word) {
    return bench::Name(word == learn::scheduler_name ? word : runtime::policy_named(word).name);
  };
  add_setting(command, "--scheduler", sweep.schedulers, one(read_scheduler),
              "Of Tesela's tasks: " + runtime::policy_names() + ", or the learned gnn");
  add_file(command, "--model", sweep.model, "/dev/stdin", "Of gnn (default: the shipped one)");
  CLI::Option* grid = add_list(command, "--grid", sweep.grids, one(read_grid),
                               "Grids of MPI ranks to launch, such as 2x3");
  add_list(command, "--block", sweep.blocks, counts_from(1),
           "Block sizes on a grid (default: 64,128)")
      ->needs(grid);
  const auto store_launcher = [&sweep](const Words& lines) {
    sweep.launcher = CLI::detail::split_up(lines.back());
    if (sweep.launcher.empty()) throw Error("the command is empty");
  };
  add_words(command, "--launcher", "Starts a grid, given -n and a count (default: mpirun)",
            store_launcher)
      ->type_name("COMMAND")
      ->needs(grid);
}

void add_libraries(CLI::App& command, const std::string& option, Words& paths,
                   const std::string& help) {
  const auto store = [&paths](const Words& words) {
    for (const std::string& path : words) {
      if (path.empty()) throw Error("the file name is empty");
      if (std::ranges::count(paths, path) == 0) paths.push_back(path);
    }
  };
  add_words(command, option, help + "; may be repeated", store)->type_name("PATH");
}

}  // namespace

CLI::App* add_bench(CLI::App& app, BenchOptions& options, const Words& words) {
  CLI::App& command = *app.add_subcommand("bench", "Time routines beside other libraries");
  bench::Sweep& sweep = options.sweep;
  add_problem_axes(command, sweep);
  add_running_axes(command, sweep);
  add_libraries(command, "--peer", sweep.peers, "A BLAS or LAPACK shared library");
  add_libraries(command, "--scalapack", sweep.scalapacks,
                "A ScaLAPACK shared library, the peer on a grid");
  command.add_flag("--no-nvidia", sweep.without_nvidia, "Leave out cuSOLVER and cuBLAS");
  command.add_flag("--no-gemm", sweep.without_gemm,
                   "Leave out the reference gemm, and the share of its rate");
  add_count(command, "--repeat", sweep.rounds, 1, "Timed rounds after the warm-up (default: 5)");
  add_words(command, "-o,--output", "Write a .csv, .json, .html or .svg file; may be repeated",
            [&options](const Words& paths) {
              for (const std::string& path : paths) format_for(path);
              options.outputs = paths;
            })
      ->type_name("FILE");

  command.add_flag("--as-rank", options.is_rank)->group("");
  command.callback([&options, &sweep, words] {
    options.arguments.assign(words.begin() + 1, words.end());
    if (sweep.grids.empty()) return;
    sweep.rank_command = words;
    sweep.rank_command.front() = std::filesystem::read_symlink("/proc/self/exe");
    sweep.rank_command.insert(sweep.rank_command.begin() + 2, "--as-rank");
  });
  return command.footer(
      "A LIST is separated by commas. Whole numbers may be ranges: 1:4, 1000:4000:500, "
      "256:4096:x2.\n"
      "Conjugate gradients have their own options: see tesela bench cg --help.\n\n"
      "Examples:\n  tesela bench potrf posv --n 1000,4000 --type d,z --peer libopenblas.so.0\n"
      "  tesela bench getrf --n 500:4000:x2 --tile auto,128,256 -o sweep.html -o sweep.csv\n"
      "  tesela bench potrf --n 6000 --grid 1x2,2x1 --scalapack libscalapack-openmpi.so.2.2");
}

}  // namespace tesela::cli
