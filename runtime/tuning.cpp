#include "runtime/tuning.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <iomanip>

namespace tesela::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* format = "tesela-tuning";
constexpr Index version = 1;

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool read_field(std::istream& file, const char* name, Index& value) {
  std::string word;
  file >> std::setw(32) >> word >> value;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (word.starts_with(byte_order_mark)) word.erase(0, byte_order_mark.size());
  return file && strcasecmp(word.c_str(), name) == 0 && value > 0;
}

}  // namespace

fs::path profile_folder() {
  if (fs::path given = from_environment("TESELA_PROFILES"); !given.empty()) return given;
  if (const fs::path data = from_environment("XDG_DATA_HOME"); data.is_absolute()) {
    return data / "tesela/profiles";
  }
  const fs::path home = from_environment("HOME");
  return home.empty() ? home : home / ".local/share/tesela/profiles";
}

std::string file_stem(const std::string& name) {
  std::string stem;
  for (const unsigned char letter : name.substr(0, 200)) {
    // Bytes past ASCII are parts of letters in UTF-8.
    if (std::isalnum(letter) != 0 || letter == '_' || letter > 127) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "profile" : stem;
}

std::string processor_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

fs::path tuning_file() {
  const fs::path folder = profile_folder();
  return folder.empty() ? folder : folder / (file_stem(processor_model()) + ".tuning");
}

std::string to_text(const Tuning& tuning) {
  const auto line = [](const std::string& name, Index value) {
    return name + ' ' + std::to_string(value) + '\n';
  };
  return line(format, version) + line("task_flops", tuning.task_flops) +
         line("widest_tile", tuning.widest_tile);
}

Tuning within_bounds(const Tuning& tuning) {
  const Tuning usual;
  return {std::clamp(tuning.task_flops, usual.task_flops / 4, usual.task_flops * 4),
          std::clamp(tuning.widest_tile, usual.widest_tile / 2, usual.widest_tile * 2)};
}

Tuning stored_tuning() {
  const Tuning usual;
  const fs::path path = tuning_file();
  constexpr std::uintmax_t largest = 1 << 16;
  // What is not a regular file has the largest size of all.
  if (std::error_code unknown; fs::file_size(path, unknown) > largest) return usual;
  std::ifstream file(path);
  Index found_version = 0;
  Tuning found;
  if (!read_field(file, format, found_version) || found_version != version ||
      !read_field(file, "task_flops", found.task_flops) ||
      !read_field(file, "widest_tile", found.widest_tile)) {
    return usual;
  }
  return within_bounds(found);
}

}  // namespace tesela::runtime
