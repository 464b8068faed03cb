#pragma once

// What the environment asks of the double. It is read once.

#include <cstddef>
#include <string>

#include "tests/cuda_double/injection.hpp"

namespace cuda_double {

struct Card {
  const char* name;
  int major;
  int minor;
  int multiprocessors;
  int kilohertz;
  int single_to_double_ratio;
  bool peer_access;
  std::size_t memory;
};

struct Settings {
  int devices;
  Card card;
  std::string failing_function;
  long failing_call;  ///< counted from 1
  Fault fault = Fault::call;
};

const Settings& settings();

constexpr int most_devices = 16;
constexpr int most_threads_per_block = 1024;
constexpr int most_blocks_x = 2147483647;
constexpr int most_blocks_y = 65535;
constexpr int largest_pitch = 2147483647;

}  // namespace cuda_double
