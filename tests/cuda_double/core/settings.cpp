#include "tests/cuda_double/core/settings.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "tests/cuda_double/core/call.hpp"

namespace cuda_double {
namespace {

constexpr std::size_t gibibyte = std::size_t{1} << 30;
constexpr Card datacenter{"CUDA double (datacenter)", 9, 0, 132, 1980000, 2, true, 80 * gibibyte};
// Faster than a few cores in single precision and slower in double.
constexpr Card consumer{"CUDA double (consumer)", 8, 6, 4, 1270000, 64, false, 4 * gibibyte};

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::size_t whole_number(const char* name, std::string_view text) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc() && end == text.data() + text.size(), name,
          " needs a whole number, not '", text, "'");
  return value;
}

std::size_t number_or(const char* name, std::size_t fallback) {
  return variable(name).empty() ? fallback : whole_number(name, variable(name));
}

Settings read_settings() {
  const std::size_t devices = number_or("CUDA_DOUBLE_DEVICES", 1);
  require(devices <= most_devices, "CUDA_DOUBLE_DEVICES is at most ", most_devices);

  const std::string_view card = variable("CUDA_DOUBLE_CARD");
  require(card.empty() || card == "datacenter" || card == "consumer",
          "CUDA_DOUBLE_CARD is datacenter or consumer");
  Settings result{static_cast<int>(devices), card == "consumer" ? consumer : datacenter, "", 0};
  result.card.memory = number_or("CUDA_DOUBLE_MEMORY", result.card.memory);

  if (std::string_view failure = variable("CUDA_DOUBLE_FAIL"); !failure.empty()) {
    if (constexpr std::string_view lost = ":lost"; failure.ends_with(lost)) {
      result.fault = Fault::devices_lost;
      failure.remove_suffix(lost.size());
    }
    const std::size_t colon = failure.find(':');
    require(colon != std::string_view::npos, "CUDA_DOUBLE_FAIL has the form function:nth[:lost]");
    result.failing_function = documented_name(failure.substr(0, colon));
    result.failing_call =
        static_cast<long>(whole_number("CUDA_DOUBLE_FAIL", failure.substr(colon + 1)));
    require(result.failing_call >= 1, "CUDA_DOUBLE_FAIL counts calls from 1");
  }
  return result;
}

}  // namespace

const Settings& settings() {
  static const Settings& value = immortal(read_settings());
  return value;
}

}  // namespace cuda_double
