// Takes the place of the system's functions that give memory and threads, for Tesela's calls of
// them.

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <span>
#include <utility>

#include "tests/faults/trigger.hpp"

namespace tesela::faults {
namespace {

std::array<std::pair<std::uintptr_t, std::uintptr_t>, 8> watched_code;
std::atomic<std::size_t> watched_count = 0;

bool fails(const char* function, const void* caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(caller);
  const auto holds_it = [&](const auto& code) {
    return code.first <= address && address < code.second;
  };
  return std::ranges::any_of(std::span(watched_code.data(), watched_count), holds_it) &&
         strikes(function);
}

int note_code(dl_phdr_info* library, std::size_t /*size*/, void* /*argument*/) {
  const std::string_view name = library->dlpi_name;
  // The double would not survive a failure in the strings that the standard library makes for it.
  const bool standard = name.find("/libstdc++") != std::string_view::npos &&
                        std::getenv("CUDA_DOUBLE_DEVICES") == nullptr;
  if (!standard && name.find("/libtesela") == std::string_view::npos) return 0;
  for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    watched_code.at(watched_count) = {start, start + segment.p_memsz};
    ++watched_count;
  }
  return 0;
}

[[gnu::always_inline]] inline void* allocate(std::size_t bytes, std::size_t alignment) {
  void* data = nullptr;
  if (fails("operator new", __builtin_return_address(0)) ||
      posix_memalign(&data, alignment, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  return data;
}

}  // namespace

void watch_host() {
  if (watched_count == 0) dl_iterate_phdr(note_code, nullptr);
}

}  // namespace tesela::faults

using tesela::faults::allocate;
using tesela::faults::fails;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new[](std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return fails("operator new", __builtin_return_address(0)) ? nullptr : std::malloc(bytes);
}
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return fails("operator new", __builtin_return_address(0)) ? nullptr : std::malloc(bytes);
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete[](void* data) noexcept { std::free(data); }
void operator delete(void* data, std::size_t /*bytes*/) noexcept { std::free(data); }
void operator delete[](void* data, std::size_t /*bytes*/) noexcept { std::free(data); }
void operator delete(void* data, std::align_val_t /*alignment*/) noexcept { std::free(data); }
void operator delete(void* data, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(data);
}

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) {
  static const auto real =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  if (fails("pthread_create", __builtin_return_address(0))) return EAGAIN;
  return real(thread, attributes, routine, argument);
}

// A sanitizer has its own of the rest.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);

// BLIS, which runs where there is no AVX-512, aborts if this one fails.
void* malloc(std::size_t bytes) {
  const bool fail =
      __builtin_cpu_supports("avx512vl") && fails("malloc", __builtin_return_address(0));
  return fail ? nullptr : __libc_malloc(bytes);
}

void* calloc(std::size_t count, std::size_t size) {
  return fails("calloc", __builtin_return_address(0)) ? nullptr : __libc_calloc(count, size);
}

int posix_memalign(void** data, std::size_t alignment, std::size_t bytes) {
  if (fails("posix_memalign", __builtin_return_address(0))) return ENOMEM;
  *data = __libc_memalign(alignment, bytes);
  return *data == nullptr ? ENOMEM : 0;
}

#endif

}  // extern "C"

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
