#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tesela::runtime {

/// A file that appears whole, at `commit`, or not at all: it is written as a hidden draft beside
/// its target, which even a signal that ends the process removes. A symbolic link is followed and
/// kept; a pipe, device or open descriptor is written in place.
class WholeFile {
public:
  explicit WholeFile(std::string path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// For a stream that cannot take a descriptor. It must append.
  [[nodiscard]] const std::string& path_to_write() const { return draft_.empty() ? path_ : draft_; }
  /// Throws "cannot write PATH", with the cause in errno, unless a step `succeeded`.
  void check(bool succeeded) const;
  void commit();

private:
  void open_draft(const std::filesystem::path& target);

  std::string path_;
  std::optional<std::filesystem::path> target_;
  std::string draft_;  ///< empty when writing in place
  int descriptor_ = -1;
};

/// The regular file, present or not, that `path` leads to; nothing if it must be written in place.
/// Throws if it cannot be written.
std::optional<std::filesystem::path> file_to_replace(const std::string& path);

bool is_standard_output(const std::string& path);

}  // namespace tesela::runtime
