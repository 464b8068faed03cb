#pragma once

// What the ranks of a grid tell each other outside any graph. All of it is collective, and works on
// one process too. It may throw on one rank alone, so it belongs inside `together`.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/together.hpp"

namespace tesela::runtime {

/// Sends `outgoing[k]` to rank k. `room(k, bytes)` gives the place for what comes from it.
void exchange_bytes(const Grid& grid, const std::vector<std::span<const std::byte>>& outgoing,
                    const std::function<void*(int rank, std::size_t bytes)>& room);

/// Sends `outgoing[k]` to rank k, and returns what each rank sent here.
template <class T>
std::vector<std::vector<T>> all_to_all(const Grid& grid,
                                       const std::vector<std::vector<T>>& outgoing) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<std::span<const std::byte>> bytes;
  bytes.reserve(outgoing.size());
  for (const std::vector<T>& one : outgoing) bytes.push_back(std::as_bytes(std::span(one)));
  std::vector<std::vector<T>> incoming(outgoing.size());
  exchange_bytes(grid, bytes, [&](int rank, std::size_t size) -> void* {
    incoming[rank].resize(size / sizeof(T));
    return incoming[rank].data();
  });
  return incoming;
}

/// Every rank's values, in order of rank.
template <class T>
std::vector<T> gather_all(const Grid& grid, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::vector<T>& one : all_to_all(grid, std::vector(grid.size(), own)))
    all.insert(all.end(), one.begin(), one.end());
  return all;
}

/// The text of the first rank that has any.
std::string first_text(const Grid& grid, const std::string& own);

}  // namespace tesela::runtime
