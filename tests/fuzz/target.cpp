// What the targets share, and those of matrices, short words and machine code.

#include "tests/fuzz/target.hpp"

#include <algorithm>
#include <complex>
#include <functional>

#include "interfaces/io/matrix_market.hpp"
#include "interfaces/io/output_file.hpp"
#include "perf/cli/words.hpp"
#include "perf/profile/program/machine_code.hpp"
#include "runtime/environment.hpp"
#include "runtime/tuning.hpp"
#include "tests/interfaces/folder.hpp"

namespace tesela::fuzz {
namespace {

template <class T>
void read_entries(io::MatrixMarketReader& reader) {
  const io::Entries<T> entries = reader.read<T>();
  entries.for_each([&](Index i, Index j, T value) {
    require(i >= 0 && i < entries.header.rows && j >= 0 && j < entries.header.cols, "in range");
    require(entries.at(i, j) == value, "an entry is found where it was listed");
  });
}

void read_matrix(const std::string& bytes) {
  io::MatrixMarketReader reader(save("input", bytes));
  if (reader.header().count > 1 << 20) return;  // a sanitizer would touch all that is reserved
  (reader.header().field == io::Field::complex ? read_entries<std::complex<double>>
                                               : read_entries<double>)(reader);
}

Seeds matrices() {
  Seeds seeds{
      "%%MatrixMarket matrix coordinate real general\n% a\n3 4 3\n3 1 2.5\n1 4 -1D-3\n3 1 +1e308\n",
      "%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n1 2 3 -4\n",
      "%%MatrixMarket matrix coordinate pattern symmetric\r\n2 2 1\r\n2 1\r\n",
      "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
      "%%MatrixMarket matrix array complex general\n2 1\n1 2\n3 4"};
  io::write_file("seed.gz", seeds[0]);
  seeds.push_back(test::Folder::get("seed.gz"));
  return seeds;
}

/// The first byte chooses the reader.
void read_word(const std::string& bytes) {
  if (bytes.empty()) return;
  const std::string word = bytes.substr(1);
  const auto set = [&](const char* name) {
    return [&word, name] {
      // Unlike setenv, this keeps no copy.
      std::string setting = std::string(name) + '=' + word;
      const auto unset = [](const char* variable) { unsetenv(variable); };
      const std::unique_ptr<const char, decltype(unset)> guard(name, unset);
      putenv(setting.data());
      const Settings settings = runtime::settings_from_environment();
      require(settings.threads.value_or(0) >= 0 && settings.gpus.value_or(0) >= 0, "counts");
      const runtime::Neighbours neighbours = runtime::neighbours_from_environment();
      require(neighbours.position >= 0 && neighbours.position < neighbours.count, "a position");
    };
  };
  const std::function<void()> readers[] = {
      [&] { require(cli::read_counts(word, 1).at(0) >= 1, "a count"); },
      [&] { require(cli::read_number(word, 0, 10) <= 10, "a number"); },
      [&] { require(cli::read_grid(word).rows >= 1, "a grid"); },
      [&] { require(!cli::read_tiles(word).empty(), "a tile"); },
      [&] { require(cli::read_bytes(word) >= 1, "a size"); },
      set("TESELA_THREADS"),
      set("TESELA_GPU_MEMORY"),
      set("TESELA_TILE"),
      set("TESELA_MIXED_PRECISION"),
      [&] {
        setenv("MPI_LOCALNRANKS", "2", 1);
        set("MPI_LOCALRANKID")();
      },
      [&] {
        setenv("TESELA_PROFILES", ".", 1);
        static const std::string file = runtime::tuning_file();
        save(file, word);
        require(runtime::stored_tuning().widest_tile >= Tuning().widest_tile / 2, "a wide tile");
      }};
  readers[static_cast<unsigned char>(bytes[0] - 'a') % std::size(readers)]();
}

Seeds words() {
  return {"a256:4096:x2", "a1:40:3", "b2.5e-1",   "c2x3", "d4096x512", "e1.5GiB",
          "f 12 ",        "g512m",   "h4096x512", "i1",   "j3(x2)",    'k' + stored("tuning.txt")};
}

/// The first byte says where the sample fell.
void read_code(const std::string& bytes) {
  if (bytes.size() < 2) return;
  const std::vector<std::uint8_t> code(bytes.begin() + 1, bytes.end());
  const auto [begin, end] =
      profile::stretch_around(code, static_cast<unsigned char>(bytes[0]) % code.size());
  require(begin <= end && end <= code.size(), "a stretch lies in its code");
  for (const profile::Access& access :
       profile::read_body(std::span(code).subspan(begin, end - begin)).accesses) {
    require(access.base < 16 && access.index < 16, "a sample has 16 registers");
  }
}

Seeds loops() {
  // A stream of multiply-adds, a chase, and a spin before a string instruction.
  return {"\x05\xC5\xFD\x10\x04\x07\xC4\xE2\xF5\xB8\x04\x06\x48\x83\xC0\x20\x48\x39\xD0\x75\xEC",
          "\x03\x48\x8B\x3F\x48\x31\xF8\x48\x85\xFF\x75\xF5\xC3", "\x02\xF3\x90\x74\xFC\xF3\xA4"};
}

}  // namespace

std::vector<Target> all_targets() {
  std::vector<Target> all{{"matrix", read_matrix, matrices},
                          {"words", read_word, words},
                          {"machine_code", read_code, loops}};
  for (const auto& more : {simulator_targets(), predict_targets()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::string mutated(std::string bytes, std::mt19937& random) {
  constexpr const char* extremes[] = {"0",      "-1",     "2147483647", "9007199254740991",
                                      "1e308",  "5e-324", "1e-300",     "1e30",
                                      "999999", "nan",    "\"\""};
  if (bytes.empty()) return bytes;
  const std::size_t at = random() % bytes.size();
  const std::size_t length = 1 + random() % 24;
  const std::size_t number = std::min(bytes.find_first_of("0123456789", at), bytes.size());
  switch (random() % 6) {
    case 0:
      return bytes.replace(at, 1, 1, static_cast<char>(random()));
    case 1:
      return bytes.erase(at, length);
    case 2:
      return bytes.insert(at, bytes.substr(random() % bytes.size(), length));
    case 3:
      return bytes.erase(at + 1);
    default:
      return bytes.replace(number, bytes.find_first_not_of("0123456789.e-", number) - number,
                           extremes[random() % std::size(extremes)]);
  }
}

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("this does not hold: ") + property);
}

std::string save(const std::string& name, const std::string& bytes) {
  std::filesystem::remove(name);  // some file systems sync a file that is written over
  return test::Folder::put(name, bytes);
}

std::string stored(const std::string& name) {
  io::LineReader reader(VERSION_1_FOLDER "/" + name);
  return io::take_all(reader, 1, "a seed");
}

}  // namespace tesela::fuzz
