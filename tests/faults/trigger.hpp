#pragma once

// Decides which call fails. The allocator, the CUDA double and the OpenCL shim each ask it.

#include <array>
#include <cstddef>
#include <string_view>

namespace tesela::faults {

enum class Span : char {
  once,
  from_then_on,  ///< for that function, until the fault is lifted
  devices_lost,  ///< for good, as after a fault on a real GPU
};

/// Plain data, so that processes can share it.
struct Fault {
  std::array<char, 48> function{};
  long nth = 0;  ///< from 1
  Span span = Span::once;

  [[nodiscard]] std::string_view name() const { return function.data(); }
  static Fault of(std::string_view name, long nth, Span span);
};

/// The last call of each function that was seen.
struct Census {
  std::array<Fault, 96> last_calls{};
  std::size_t size = 0;
};

/// Not a function: a real limit on address space, `nth` times 64 KiB above what is in use.
constexpr std::string_view address_space = "RLIMIT_AS";

/// Counts calls from now on, and has one of them fail.
void arm(const Fault& fault);
/// Returns whether the fault has struck.
bool lift();
/// Of the calls between those two.
Census census();

/// Counts a call, and says whether it fails. It allocates nothing.
bool strikes(std::string_view function);

/// Each has one kind of function ask `strikes`, for the rest of the process's life.
void watch_host();
void watch_cuda();
void watch_opencl();

}  // namespace tesela::faults
