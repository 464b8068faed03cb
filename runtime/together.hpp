#pragma once

// How an exception on one rank of a grid reaches the others.

#include <type_traits>

#include <tesela/matrix.hpp>

namespace tesela::runtime {

/// The ranks that take a step together. With one, or while a graph is recorded, it does nothing.
class Company {
public:
  explicit Company(const Grid& grid);

  /// The least of all ranks' values. Throws if any has failed.
  Index agree(Index value = 0) const;  // NOLINT(modernize-use-nodiscard): also a check
  /// Throws the exception that is being handled, once the others know of it.
  [[noreturn]] void spread_failure() const;

private:
  Network* network_;
};

/// Runs `step`, which may make collective calls. If it throws on any rank, it throws on all.
template <class Step>
auto together(const Grid& grid, const Step& step) {
  const Company company(grid);
  try {
    if constexpr (std::is_void_v<decltype(step())>) {
      step();
      company.agree();
    } else {
      auto result = step();
      company.agree();
      return result;
    }
  } catch (...) {
    company.spread_failure();
  }
}

/// That of the first of the matrices that is distributed, or else this process alone.
template <class... T>
Grid grid_of(const Matrix<T>&... matrices) {
  for (const Layout* layout : {&matrices.layout()...}) {
    if (layout->distribution) return layout->distribution->grid;
  }
  return {};
}

}  // namespace tesela::runtime
