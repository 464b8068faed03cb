// Loops that are each bound by one thing. Their sizes are the same on every machine, so that
// profiles can be compared row by row.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "blas/cpu/cpu.hpp"
#include "perf/bench/widest_vectors.hpp"
#include "perf/profile/parts.hpp"
#include "perf/profile/power.hpp"
#include "perf/profile/team.hpp"

#ifdef __x86_64__
#define TESELA_TARGET(features) __attribute__((target(features)))
#else
#define TESELA_TARGET(features)
#endif

namespace tesela::profile {
namespace {

using Word = std::uint64_t;

/// In one run of a loop.
constexpr Word steps = 1 << 14;
constexpr Word line = 64 / sizeof(double);
/// Independent ones, enough to hide their latency.
constexpr Word chains = 12;

/// A run goes on where the last one stopped. The entries are positive, and a power of two many.
struct Walk {
  std::span<double> data;
  Word position = 0;
  double result = 0;
};

/// Visits every remainder of a power of two.
constexpr Word scrambled(Word x) { return x * 6364136223846793005U + 1442695040888963407U; }

TESELA_WIDEST_VECTORS void stream(Walk& walk) {
  constexpr Word piece = 512;
  const Word half = walk.data.size() / 2;
  for (Word done = 0; done < steps; done += piece) {
    const double* __restrict x = &walk.data[walk.position];
    double* __restrict y = &walk.data[half + walk.position];
    for (Word i = 0; i < piece; ++i) y[i] = 0.5 * y[i] + x[i];
    walk.position = (walk.position + piece) & (half - 1);
  }
}

/// Reads a word of each cache line that `next` leads to. It is given the last word read.
void read_lines(Walk& walk, auto next) {
  const Word mask = walk.data.size() / line - 1;
  Word position = walk.position;
  Word sum = 0;
  for (Word step = 0; step < steps; ++step) {
    const auto word = std::bit_cast<Word>(walk.data[(position & mask) * line]);
    sum += word;
    position = next(position, word);
  }
  walk.position = position;
  walk.result += static_cast<double>(sum);
}

void strided(Walk& walk) {
  read_lines(walk, [](Word position, Word /*word*/) { return position + 17; });
}

void gather(Walk& walk) {
  read_lines(walk, [](Word position, Word /*word*/) { return scrambled(position); });
}

/// The sign is always 0, but the processor must wait for it.
void chase(Walk& walk) {
  read_lines(walk, [](Word position, Word word) { return scrambled(position) + (word >> 63); });
}

template <class Vector>
[[gnu::always_inline]] inline void multiply_and_add(Walk& walk) {
  Vector x[chains];
  std::memcpy(x, walk.data.data(), sizeof(x));
  for (Word step = 0; step < steps; ++step) {
#pragma GCC unroll 16
    for (Vector& entry : x) entry = entry * 0.999 + 0.7;
  }
  std::memcpy(walk.data.data(), x, sizeof(x));
}

using Vector128 [[gnu::vector_size(16)]] = double;
using Vector256 [[gnu::vector_size(32)]] = double;
using Vector512 [[gnu::vector_size(64)]] = double;

void vector128(Walk& walk) { multiply_and_add<Vector128>(walk); }
TESELA_TARGET("avx2,fma") void vector256(Walk& walk) { multiply_and_add<Vector256>(walk); }
TESELA_TARGET("avx512f") void vector512(Walk& walk) { multiply_and_add<Vector512>(walk); }

void scalar_arithmetic(Walk& walk) {
  Word x = walk.position;
  for (Word step = 0; step < steps; ++step) x = scrambled(x ^ (x >> 29));
  walk.position = x;
}

void branch(Walk& walk) {
  volatile Word taken = 0;  // a store that may not happen keeps the branch
  Word x = walk.position;
  for (Word step = 0; step < steps; ++step) {
    x = scrambled(x);
    if (x >> 63 != 0) taken = step;
  }
  walk.position = x;
  walk.result += static_cast<double>(taken);
}

struct Loop {
  const char* name;
  void (*run)(Walk&);
  const char* unit;
  double units_per_step;
  bool walks_memory;
  blas::Level level = blas::Level::baseline;
};

constexpr Loop loops[] = {
    {"stream", stream, "bytes", 3 * sizeof(double), true},
    {"strided", strided, "reads", 1, true},
    {"gather", gather, "reads", 1, true},
    {"chase", chase, "reads", 1, true},
    {"vector128", vector128, "flops", 4 * chains, false},
    {"vector256", vector256, "flops", 8 * chains, false, blas::Level::avx2},
    {"vector512", vector512, "flops", 16 * chains, false, blas::Level::avx512},
    {"scalar", scalar_arithmetic, "steps", 1, false},
    {"branch", branch, "steps", 1, false}};

constexpr Index footprints[] = {16 << 10, 256 << 10, 4 << 20, 32 << 20, 256 << 20};

struct Trial {
  const Loop* loop;
  Index threads;
  Index bytes;
  std::vector<double> seconds;  ///< of a run, in each round
};

/// The cheapest to set up come first.
std::vector<Trial> trials_for(Index cores) {
  std::vector<Trial> trials;
  for (const Index bytes : footprints) {
    for (Index threads = 1; threads < 2 * cores; threads *= 2) {
      // Past two threads, the size before the largest adds up to more than the caches hold.
      if (bytes == std::ranges::max(footprints) && threads > 2) break;
      for (const Loop& loop : loops) {
        if (loop.level > blas::Cpu::highest_level()) continue;
        if (loop.walks_memory || bytes == footprints[0]) {
          trials.push_back({&loop, std::min(threads, cores), bytes, {}});
        }
      }
    }
  }
  return trials;
}

}  // namespace

void measure_loops(Profile& profile, int cores, const Budget& budget) {
  const Team team;
  std::vector<std::vector<double>> arrays(cores);
  std::vector<Trial> trials = trials_for(cores);
  // Rounds that lie seconds apart do not all meet the same disturbance.
  constexpr std::size_t rounds = 3;
  for (std::size_t left = rounds * trials.size(); left > 0; --left) {
    Trial& trial = trials[(rounds * trials.size() - left) % trials.size()];
    const double seconds = budget.next_of(left, 0.03).usual;
    constexpr double fresh_bytes_per_second = 1e9;
    // Without a figure for each loop, no program can be projected.
    const bool is_vital =
        trial.bytes == footprints[0] && trial.threads == 1 && trial.seconds.empty();
    if ((!is_vital && static_cast<double>(trial.bytes) / fresh_bytes_per_second >= budget.left()) ||
        trial.bytes * trial.threads > 4 * bytes_per_core(cores) * cores) {
      continue;
    }
    const auto timings = team.run(trial.threads, [&](Index member, const Meet& meet) {
      // Its own thread touches the memory first, so that it lies near.
      std::vector<double>& array = arrays[member];
      const std::size_t length = trial.bytes / sizeof(double);
      if (array.size() < length) array.assign(length, 1);
      Walk walk{std::span(array).first(length)};
      // A slow loop would not bring its data into the caches in time.
      if (trial.bytes < std::ranges::max(footprints)) std::ranges::fill(walk.data, 1);
      const Workload workload{[&] { trial.loop->run(walk); }};
      meet();
      sustain(workload, seconds / 3);
      // Time that a neighbour takes from the core counts, as it would for a program.
      return sustain(workload, seconds);
    });
    trial.seconds.push_back(mean(timings).seconds);
  }
  for (auto& [loop, threads, bytes, seconds] : trials) {
    if (seconds.empty()) {
      ++profile.skipped;
      continue;
    }
    std::ranges::sort(seconds);
    const double units = static_cast<double>(threads * steps) * loop->units_per_step;
    profile.loops.push_back({loop->name, threads, loop->walks_memory ? bytes : 0, loop->unit,
                             units / seconds[(seconds.size() - 1) / 2]});
  }
  std::ranges::stable_sort(profile.loops, {}, &LoopRate::loop);
}

}  // namespace tesela::profile
