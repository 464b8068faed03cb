// FUZZ_TARGET names the target. Its seeds are added to the folder FUZZ_CORPUS.

#include <algorithm>
#include <cstdint>
#include <iostream>

#include <tesela/types.hpp>

#include "tests/fuzz/target.hpp"
#include "tests/interfaces/folder.hpp"

namespace {

tesela::fuzz::Target chosen;

}  // namespace

/// With no target it lists them.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  using tesela::fuzz::Target;
  const std::vector<Target> targets = tesela::fuzz::all_targets();
  const char* const name = std::getenv("FUZZ_TARGET");
  const auto found = std::ranges::find(targets, name ? name : "", &Target::name);
  if (found == targets.end()) {
    for (const Target& target : targets) std::cout << target.name << '\n';
    std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  chosen = *found;
  static const tesela::test::Folder folder;
  if (const char* const corpus = std::getenv("FUZZ_CORPUS")) {
    int number = 0;
    for (const std::string& seed : chosen.seeds())
      tesela::fuzz::save(corpus + ("/seed-" + std::to_string(number++)), seed);
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t most);

/// Coverage does not lead to extreme numbers, least of all to several at once.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (seed % 3 != 0) return LLVMFuzzerMutate(bytes, size, most);
  std::mt19937 random(seed);
  std::string text(bytes, bytes + size);
  for (auto left = random() % 3 + 1; left > 0; --left) text = tesela::fuzz::mutated(text, random);
  return text.copy(reinterpret_cast<char*>(bytes), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    chosen.read(std::string(bytes, bytes + size));
  } catch (const tesela::Error&) {
    return 0;
  }
  return 0;
}
