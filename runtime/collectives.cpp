#include "runtime/collectives.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/network.hpp"

namespace tesela::runtime {
namespace {

using Bytes = std::vector<std::span<const std::byte>>;

struct Counted final : Network::Message {
  std::atomic<int>* pending = nullptr;

  void end(bool /*whole*/) noexcept override { --*pending; }
};

/// Both ends of each message know its size.
void transfer(const Grid& grid, const Bytes& outgoing, const Bytes& incoming) {
  Network& network = *grid.network();
  std::vector<Counted> messages(2 * outgoing.size());
  std::atomic<int> pending = 0;
  const auto all_ended = [&] { return pending == 0; };
  try {
    together(grid, [&] {
      auto message = messages.begin();
      for (int rank = 0; rank < grid.size(); ++rank) {
        for (const bool sends : {false, true}) {
          const std::span<const std::byte> bytes = (sends ? outgoing : incoming)[rank];
          if (rank == grid.rank() || bytes.empty()) continue;
          network.enrol(*message, sends, rank, bytes.size());
          message->data = const_cast<std::byte*>(bytes.data());
          message->pending = &pending;
          ++pending;
          network.post(*message++);
        }
      }
      network.await(all_ended, [] { return false; });
    });
  } catch (...) {
    network.progress_until(all_ended, [] { return false; });
    throw;
  }
}

}  // namespace

void exchange_bytes(const Grid& grid, const Bytes& outgoing,
                    const std::function<void*(int rank, std::size_t bytes)>& room) {
  std::vector<std::size_t> sizes_out(outgoing.size());
  std::ranges::transform(outgoing, sizes_out.begin(), [](auto bytes) { return bytes.size(); });
  std::vector<std::size_t> sizes_in = sizes_out;
  const auto one_each = [](const std::vector<std::size_t>& sizes) {
    Bytes each;
    for (const std::size_t& size : sizes) each.push_back(std::as_bytes(std::span(&size, 1)));
    return each;
  };
  if (grid.size() > 1) transfer(grid, one_each(sizes_out), one_each(sizes_in));

  Bytes incoming;
  for (int rank = 0; rank < grid.size(); ++rank) {
    auto* const place = static_cast<std::byte*>(room(rank, sizes_in[rank]));
    if (rank == grid.rank()) std::ranges::copy(outgoing[rank], place);
    incoming.emplace_back(place, sizes_in[rank]);
  }
  if (grid.size() > 1) transfer(grid, outgoing, incoming);
}

std::string first_text(const Grid& grid, const std::string& own) {
  if (grid.size() == 1) return own;
  const Index first = grid.network()->minimum(own.empty() ? grid.size() : grid.rank());
  if (first == grid.size()) return {};
  const std::vector<char> letters = gather_all(
      grid, first == grid.rank() ? std::vector<char>(own.begin(), own.end()) : std::vector<char>());
  return {letters.begin(), letters.end()};
}

}  // namespace tesela::runtime
