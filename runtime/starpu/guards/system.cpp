#include "runtime/starpu/guards/system.hpp"

#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>
#include <string>

#include "runtime/process.hpp"
#include "runtime/starpu/failures.hpp"

namespace tesela::runtime::starpu {
namespace {

/// Never touched, so it costs address space alone. It goes a piece at a time, since other threads
/// may take what is freed.
struct Reserve {
  static constexpr std::size_t piece_bytes = std::size_t{4} << 20;

  std::mutex mutex;
  std::array<void*, 8> pieces{};
  std::size_t count = 0;
};

bool spend_some_reserve() {
  auto& reserve = per_process<Reserve>();
  const std::scoped_lock lock(reserve.mutex);
  if (reserve.count == 0) return false;
  munmap(reserve.pieces[--reserve.count], Reserve::piece_bytes);
  SharedFailures::note(SharedFailures::Of::host_memory, std::make_exception_ptr(std::bad_alloc()));
  return true;
}

void* insist(std::size_t bytes, const auto& allocate) {
  void* data = allocate();
  while (data == nullptr && bytes > 0 && spend_some_reserve()) data = allocate();
  return data;
}

thread_local SpareThreads* on_offer = nullptr;

}  // namespace

void fill_memory_reserve() {
  auto& reserve = per_process<Reserve>();
  const std::scoped_lock lock(reserve.mutex);
  while (reserve.count < reserve.pieces.size()) {
    void* const piece = mmap(nullptr, Reserve::piece_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (piece == MAP_FAILED) throw std::bad_alloc();
    reserve.pieces[reserve.count++] = piece;
  }
}

// It delegates, so that the destructor dismisses the first threads if a later one fails.
SpareThreads::SpareThreads(int count) : SpareThreads() {
  const auto await_order = [](void* given) -> void* {
    const auto [routine, argument] =
        std::unique_ptr<std::future<Order>>(static_cast<std::future<Order>*>(given))->get();
    return routine != nullptr ? routine(argument) : nullptr;
  };
  spares_.reserve(static_cast<std::size_t>(count));
  while (std::ssize(spares_) < count) {
    Spare spare;
    auto order = std::make_unique<std::future<Order>>(spare.order.get_future());
    if (const int status = pthread_create(&spare.thread, nullptr, await_order, order.get())) {
      throw Error("cannot start " + std::to_string(count) +
                  " worker threads: " + std::strerror(status));
    }
    std::ignore = order.release();
    spares_.push_back(std::move(spare));
  }
  on_offer = this;
}

SpareThreads::~SpareThreads() {
  on_offer = nullptr;
  for (Spare& spare : spares_) {
    spare.order.set_value({});
    pthread_join(spare.thread, nullptr);
  }
}

bool SpareThreads::employ(pthread_t& thread, Routine routine, void* argument) {
  if (on_offer == nullptr || on_offer->spares_.empty()) return false;
  Spare& spare = on_offer->spares_.back();
  thread = spare.thread;
  spare.order.set_value({routine, argument});
  on_offer->spares_.pop_back();
  return true;
}

extern "C" {

void* guarded_malloc(std::size_t bytes) {
  return insist(bytes, [&] { return std::malloc(bytes); });
}

void* guarded_calloc(std::size_t count, std::size_t size) {
  return insist(count * size, [&] { return std::calloc(count, size); });
}

void* guarded_realloc(void* data, std::size_t bytes) {
  return insist(bytes, [&] { return std::realloc(data, bytes); });
}

int guarded_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                           SpareThreads::Routine routine, void* argument) {
  if (attributes == nullptr && SpareThreads::employ(*thread, routine, argument)) return 0;
  return pthread_create(thread, attributes, routine, argument);
}

}  // extern "C"

}  // namespace tesela::runtime::starpu
