// The fuzz targets without a fuzzer: a few seeded changes to each of their seeds.

#include <boost/test/unit_test.hpp>

#include <tesela/types.hpp>

#include "tests/fuzz/target.hpp"
#include "tests/interfaces/folder.hpp"

namespace tesela::test {
namespace {

bool accepts(const fuzz::Target& target, const std::string& bytes) {
  try {
    target.read(bytes);
  } catch (const Error&) {
    return false;
  }
  return true;
}

BOOST_FIXTURE_TEST_CASE(changed_input_is_refused_or_safe_to_use, Folder) {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    std::mt19937 random(1);
    int accepted = 0;
    for (const std::string& seed : target.seeds()) {
      BOOST_TEST(accepts(target, seed), target.name << " refuses " << seed.substr(0, 200));
      const int rounds = seed.size() > 10'000 ? 20 : 200;
      for (int round = 0; round < rounds; ++round) {
        const std::string bytes = fuzz::mutated(seed, random);
        BOOST_TEST_CHECKPOINT(target.name << " reads " << bytes.substr(0, 2000));
        accepted += accepts(target, bytes) ? 1 : 0;
      }
    }
    BOOST_TEST(accepted > 0, target.name << " got no changed input through to its use");
  }
}

}  // namespace
}  // namespace tesela::test
