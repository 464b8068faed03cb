#include "tests/support/interfaces.hpp"

#include "tests/support/placed.hpp"

namespace tesela::test {

std::vector<Interface<double>> interfaces() {
  std::vector all{blocking_cpp<double>(), asynchronous_cpp<double>()};
  // The C API has no grids.
  if (places().front().memory != Memory::grid) all.push_back(c_api<double>());
  return all;
}

}  // namespace tesela::test
