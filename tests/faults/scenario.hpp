#pragma once

// Ways to find X from A X = B, and what must hold after each, whatever has failed.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tesela/tesela.hpp>

#include "tests/faults/trigger.hpp"

namespace tesela::faults {

enum class Place : char { host, device, grid };

struct Scenario {
  std::string_view routine;  ///< one of `routines()`
  Settings settings;
  Place place = Place::host;
  Grid grid = Grid(1, 1);
  Index order = 40;
  Devices cg_devices = Devices::automatic;
  bool ends_with_stop = false;
};

/// Those of the C++ API, which run anywhere.
std::vector<std::string_view> dense_routines();
/// Those of the C API and the drop-in library, on the host.
std::vector<std::string_view> foreign_routines();

struct Result {
  bool struck = false;
  std::optional<std::string> error;
  std::string problem;  ///< empty if the answer is right, or the error is clear and did no damage
};

/// Runs the scenario with one fault, or none. Collective on a grid.
Result attempt(const Scenario& scenario, const Fault& fault = {});

}  // namespace tesela::faults
