// `tesela choose -- COMMAND`: reading machine code, finding phases and projecting them.

#include <boost/test/unit_test.hpp>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perf/profile/files.hpp"
#include "perf/profile/program/machine_code.hpp"
#include "perf/profile/program/projection.hpp"
#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

using namespace profile;
using Code = std::vector<std::uint8_t>;
using boost::test_tools::tolerance;

/// Every loop does a billion units a second on each core, except that vectors gain from their
/// width and that all cores share the memory.
Profile node(const std::string& name, Index cores, int vector_bits, double bandwidth = 1e9) {
  Profile made;
  made.name = name;
  made.devices.push_back({cpu_name, "any", cores, Index{1} << 30, {}, ""});
  for (Index threads = 1; threads <= cores; threads *= 2) {
    const double rate = 1e9 * static_cast<double>(threads);
    for (const char* loop : {"stream", "strided", "gather", "chase"}) {
      made.loops.push_back({loop, threads, 1 << 14, "units", rate});
      made.loops.push_back({loop, threads, 1 << 26, "units", bandwidth});
    }
    for (const char* loop : {"scalar", "branch"})
      made.loops.push_back({loop, threads, 0, "steps", rate});
    for (int bits = 128; bits <= vector_bits; bits *= 2)
      made.loops.push_back({fmt::format("vector{}", bits), threads, 0, "flops", rate * bits / 128});
  }
  return made;
}

const LoopRates base(node("base", 4, 256));
const Site arithmetic{{{"vector256", 1}}};
const Site sweep{{{"stream", 1, 1e9}}};
const Site spin{{{"scalar", 1}}, true};

Slice second(int threads, const std::map<std::size_t, double>& samples = {}, Misses misses = {}) {
  return {{{threads, 1}}, samples, misses};
}

Projection on(const Profile& target, const Observation& run) {
  return project(find_phases(run, base), base, LoopRates(target));
}

std::string accesses(const Code& code) {
  std::string text;
  for (const Access& access : read_body(code).accesses)
    text += fmt::format("{} {};", access.need.loop, access.need.units);
  return text;
}

BOOST_FIXTURE_TEST_SUITE(programs, Folder)

BOOST_AUTO_TEST_CASE(loops_are_told_apart_by_their_addresses) {
  // vmovupd ymm0, [rdi]; vmovupd ymm1, [rdi + 32]; add rdi, 64
  BOOST_TEST(accesses({0xc5, 0xfd, 0x10, 0x07, 0xc5, 0xfd, 0x10, 0x4f, 0x20, 0x48, 0x83, 0xc7,
                       0x40}) == "stream 64;");
  // add rax, [rdi]; add rdi, rsi
  BOOST_TEST(accesses({0x48, 0x03, 0x07, 0x48, 0x01, 0xf7}) == "strided 1;");
  // mov rdx, [rdi]; add rax, [rsi + rdx * 8]; add rdi, 8
  BOOST_TEST(accesses({0x48, 0x8b, 0x17, 0x48, 0x03, 0x04, 0xd6, 0x48, 0x83, 0xc7, 0x08}) ==
             "stream 8;gather 1;");
  // mov rax, [rax]
  BOOST_TEST(accesses({0x48, 0x8b, 0x00}) == "chase 1;");
  // add rax, [rsp + 8]; add rax, [rdi]
  BOOST_TEST(accesses({0x48, 0x03, 0x44, 0x24, 0x08, 0x48, 0x03, 0x07}) == "");
}

BOOST_AUTO_TEST_CASE(vectors_count_by_their_width) {
  // vfmadd231pd zmm0, zmm1, zmm2; addpd xmm3, xmm4; addsd xmm5, xmm6
  const Body body = read_body(
      Code{0x62, 0xf2, 0xf5, 0x48, 0xb8, 0xc2, 0x66, 0x0f, 0x58, 0xdc, 0xf2, 0x0f, 0x58, 0xee});
  std::map<std::string, double> units;
  for (const Need& need : body.in_core.needs) units[need.loop] = need.units;
  BOOST_TEST(units.size() == 3U);
  BOOST_TEST(units["vector512"] == 16);
  BOOST_TEST(units["vector128"] == 2);
  BOOST_TEST(body.is_blocked);
  BOOST_TEST(!body.in_core.spins);
}

BOOST_AUTO_TEST_CASE(the_innermost_loop_is_found) {
  // nop; nop; pause; dec ecx; jnz to pause; jmp to the second nop; ret
  const Code code{0x90, 0x90, 0xf3, 0x90, 0xff, 0xc9, 0x75, 0xfa, 0xeb, 0xf7, 0xc3};
  const auto around = [&](std::size_t at) {
    const Stretch stretch = stretch_around(code, at);
    return fmt::format("{}-{}", stretch.begin, stretch.end);
  };
  BOOST_TEST(around(4) == "2-8");
  BOOST_TEST(around(1) == "1-10");
  BOOST_TEST(around(0) == "0-11");
  BOOST_TEST(read_body(std::span(code).subspan(2, 6)).in_core.spins);
}

BOOST_AUTO_TEST_CASE(alike_stretches_are_one_phase) {
  const Slice serial = second(1, {{1, 1}});
  const Slice parallel = second(4, {{0, 4}});
  const std::vector<Phase> phases = find_phases(
      {{parallel, serial, parallel, second(0), serial, parallel}, {arithmetic, sweep}}, base);
  BOOST_REQUIRE(phases.size() == 3U);
  BOOST_TEST(phases[0].seconds == 3);
  BOOST_TEST(phases[0].threads(4) == 4);
  BOOST_TEST(matches(phases[0], base)[0].loop == "vector256");
  BOOST_TEST(matches(phases[1], base)[0].loop == "stream");
  BOOST_TEST(matches(phases[1], base)[0].bytes == 1e9, tolerance(1e-6));
  BOOST_TEST(phases[2].threads(4) == 0);
}

BOOST_AUTO_TEST_CASE(each_phase_follows_its_own_loop) {
  const Observation run{{second(4, {{0, 4}}), second(4, {{1, 4}}), second(1, {{0, 1}}), second(0)},
                        {arithmetic, sweep}};
  BOOST_TEST(on(node("same", 4, 256), run).seconds == 4, tolerance(1e-9));
  BOOST_TEST(on(node("fewer", 1, 256), run).seconds == 4 + 1 + 1 + 1, tolerance(1e-9));
  BOOST_TEST(on(node("narrow", 4, 128), run).seconds == 2 + 1 + 2 + 1, tolerance(1e-9));
  BOOST_TEST(on(node("fast memory", 4, 256, 4e9), run).seconds == 1 + 0.25 + 1 + 1,
             tolerance(1e-9));

  // One run cannot tell whether the program would take more cores, or wider vectors.
  const Projection larger = on(node("larger", 8, 512), run);
  BOOST_TEST(larger.seconds == 0.25 + 1 + 0.5 + 1, tolerance(1e-9));
  BOOST_TEST(larger.most_seconds > 4);
  BOOST_TEST(larger.seconds_by_peak == 1, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(spinning_threads_do_no_work) {
  const Observation run{{second(4, {{0, 1}, {1, 3}})}, {arithmetic, spin}};
  BOOST_TEST(on(node("fewer", 1, 256), run).seconds == 1, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(without_samples_the_range_is_wide_until_counters_narrow_it) {
  const Profile slow = node("slow memory", 4, 256, 0.25e9);
  const Projection blind = on(slow, {{second(1)}, {}});
  BOOST_TEST(blind.seconds == 1, tolerance(1e-9));
  BOOST_TEST(blind.most_seconds > 4);
  // Half a second's worth of cache lines, and nearly a second's of mispredictions.
  BOOST_TEST(on(slow, {{second(1, {}, {0, 0.5e9 / 64})}, {}}).seconds == 2.5, tolerance(1e-9));
  BOOST_TEST(on(slow, {{second(1, {}, {0.45e9, 0})}, {}}).most_seconds < 1.5);
}

BOOST_AUTO_TEST_CASE(a_sample_of_many_slight_sites_stands_for_them) {
  Observation run{{second(1, {{0, 0.5}})}, {arithmetic}};
  for (std::size_t site = 1; site <= 10'000; ++site) {
    run.sites.push_back(sweep);
    run.slices[0].cpu_seconds_by_site[site] = 0.5 / 10'000;
  }
  BOOST_TEST(find_phases(run, base)[0].parts.size() <= 2000U);
  BOOST_TEST(on(node("narrow", 4, 128), run).seconds == 1.5, tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(a_commands_peak_of_memory_is_its_own) {
  constexpr Index bytes = Index{256} << 20;
  void* touched = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  BOOST_REQUIRE(munmap(touched, bytes) == 0);
  BOOST_TEST(observe({"true"}, STDOUT_FILENO).peak_bytes < bytes);
}

BOOST_AUTO_TEST_CASE(a_daemon_of_the_command_counts) {
  // The command sleeps on a pipe until an orphan has filled 64 MiB, and then outlives it.
  const Observation run = observe(
      {"sh", "-c", R"(( (dd if=/dev/zero of=/dev/null bs=64M count=30; echo) &) | cat; sleep 0.1)"},
      STDOUT_FILENO);
  std::map<int, double> seconds;
  for (const Slice& slice : run.slices) {
    for (const auto& [threads, part] : slice.seconds_by_threads) seconds[threads] += part;
  }
  BOOST_TEST(seconds[1] > 0);
  BOOST_TEST(run.peak_bytes >= Index{64} << 20);
}

BOOST_AUTO_TEST_CASE(an_interrupt_is_left_to_the_command) {
  put("base.json", to_json(node("base", 4, 512)));
  const std::string choose = "choose --base base.json --machine base.json -- sh -c ";
  const std::string prefix = "env --default-signal=INT";
  CHECK_MENTIONS(succeed(choose + "'kill -INT $PPID'", prefix).output, "best first");
  BOOST_TEST(run(choose + "'kill -INT $$'", prefix).output.empty());
}

BOOST_AUTO_TEST_CASE(a_command_is_run_once_and_the_machines_ranked) {
  Profile slow = node("slow", 1, 128);
  for (LoopRate& loop : slow.loops) loop.rate /= 10;
  slow.power = {{cpu_name, "idle", 0, 0, 1}, {cpu_name, "gemm", 1, 1e9, 2}};
  Profile small = node("small", 4, 512);
  small.devices[0].memory_bytes = 1000;
  put("slow.json", to_json(slow));
  put("small.json", to_json(small));
  put("base.json", to_json(node("base", 4, 512)));
  const std::string choose = "choose --base base.json --json ";
  const Outcome outcome = succeed(
      choose + R"(-- sh -c 'echo --json | tee -a runs; awk "BEGIN { while (++i < 5e6); }"')",
      "TESELA_PROFILES=.");
  BOOST_TEST(get("runs") == "--json\n");
  BOOST_TEST(outcome.text("/machines/0/machine") == "base");
  BOOST_TEST(outcome.number("/machines/0/seconds") == outcome.number("/program/seconds"),
             tolerance(1e-6));
  BOOST_TEST(outcome.number("/machines/1/seconds") > outcome.number("/program/seconds"));
  BOOST_TEST(outcome.number("/machines/1/energy") > outcome.number("/machines/1/seconds"));
  CHECK_MENTIONS(outcome.text("/machines/2/left_out"), "memory");

  check_fails(choose + "--machine base.json -- false", "status 1");
  check_fails(choose + "--machine base.json -- ./absent", "cannot run ./absent");
  check_fails(choose + "--machine base.json --by energy -- touch ran", "power");
  check_fails(choose + "--machine h100-node -- touch ran", "no figures");
  BOOST_TEST(!std::filesystem::exists("ran"));
  check_fails(choose + "potrf --n 100", "-- COMMAND");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
