// With the same settings, the cores give the same bits.

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "tests/interfaces/problems.hpp"

namespace tesela::test {
namespace {

constexpr std::size_t interface_count = 4;

const std::vector<Problem>& problems() {
  static const std::vector<Problem> made =
      settings().tile ? make_problems({5, 37}, {}) : make_problems({5, 37, 90}, {230, 560});
  return made;
}

std::size_t digest(const auto& numbers) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(numbers[0])});
}

/// Of every problem, with the interfaces taking turns from `turn`.
std::vector<std::size_t> digests(std::size_t turn = 0, Index shift = 0) {
  std::vector<std::size_t> found;
  for (const Problem& problem : problems())
    found.push_back(digest(problem.solve({turn + found.size() / 3, shift}).numbers));
  return found;
}

void check_same(const std::vector<std::size_t>& found, const std::vector<std::size_t>& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i)
    BOOST_TEST(found.at(i) == expected[i], problems()[i].name << " differs");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(repeats)

BOOST_AUTO_TEST_CASE(at_any_alignment) {
  for (std::size_t turn = 0; turn < interface_count; ++turn) {
    BOOST_TEST_INFO_SCOPE("turn " << turn);
    check_same(digests(turn, static_cast<Index>(3 * turn + 1)), digests(turn));
  }
}

BOOST_AUTO_TEST_CASE(while_other_threads_call) {
  const std::vector<std::size_t> alone = digests();
  std::array<std::vector<std::size_t>, 3> together;
  {
    std::vector<std::jthread> callers;
    callers.reserve(together.size());
    for (auto& found : together) callers.emplace_back([&found] { found = digests(); });
  }
  for (const auto& found : together) check_same(found, alone);
}

BOOST_AUTO_TEST_CASE(while_another_thread_reads_an_operand) {
  const Index n = settings().tile ? 40 : 700;
  const Matrix<double> factor(n, n);
  generate(positive_definite_entries<double>(n, 10), factor);
  BOOST_TEST(potrf(Uplo::lower, factor) == 0);
  const auto solution = [&](Index columns) {
    std::vector<double> entries(static_cast<std::size_t>(n * columns));
    const auto b = Matrix<double>::on_host(entries.data(), n, columns, n);
    generate(random_entries<double>(), b);
    potrs(Uplo::lower, factor, b);
    return digest(entries);
  };
  for (const Index columns : {Index{1}, n / 10, n}) {
    const std::size_t alone = solution(columns);
    Future theirs;
    std::thread([&] { theirs = async::gemm(1, factor, factor, 0, Matrix<double>(n, n)); }).join();
    BOOST_TEST(solution(columns) == alone, columns << " columns differ");
  }
}

BOOST_AUTO_TEST_CASE(in_another_process) {
  const std::string found = std::to_string(digest(digests()));
  if (const char* const parents = std::getenv("TEST_DIGEST")) {
    BOOST_TEST(found == parents);
    return;
  }
  // Its new memory holds other bytes, at other addresses.
  const std::string child = "TEST_DIGEST=" + found + " MALLOC_PERTURB_=77 '" +
                            std::filesystem::canonical("/proc/self/exe").string() +
                            "' --run_test=repeats/in_another_process";
  BOOST_TEST(std::system(child.c_str()) == 0);  // NOLINT(bugprone-command-processor)
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tesela::test
