#pragma once

// A deck of calls of every kind, each of which can be made again from any thread.

#include <functional>
#include <string>
#include <vector>

#include <tesela/tesela.hpp>

namespace tesela::test {

/// How a call is made.
struct Manner {
  /// Of the interfaces that can make the call, counted round.
  std::size_t interface = 0;
  /// Entries before each operand in its array.
  Index shift = 0;
  /// With a matrix on a GPU, operands go there too, if the call can take that.
  const Layout* device = nullptr;
};

struct Answer {
  static constexpr Index refused = -1;

  Index info = 0;
  std::vector<double> numbers;  ///< the parts of the results' entries, unless the call failed
};

struct Problem {
  std::string name;
  std::function<Answer(const Manner&)> solve;
  Answer first;  ///< in the default manner; it was checked with plain loops
  double tolerance = 0;

  /// Whether an answer is the first, but for rounding.
  [[nodiscard]] bool accepts(const Answer& answer) const;
};

/// Each routine in every type at the `small` orders, and in one type at each of the `large`.
std::vector<Problem> make_problems(const std::vector<Index>& small,
                                   const std::vector<Index>& large);

}  // namespace tesela::test
