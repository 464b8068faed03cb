#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/whole_file.hpp"

struct gzFile_s;

namespace tesela::io {

/// A `runtime::WholeFile` with a buffer. It is gzipped if its name ends in .gz.
class OutputFile {
public:
  explicit OutputFile(const std::string& path);

  void write(std::string_view text);
  void commit();

private:
  runtime::WholeFile file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
};

/// All of an `OutputFile` at once.
void write_file(const std::string& path, std::string_view text);

/// Throws what opening an `OutputFile` would, and touches nothing: call it before long work.
void require_writable(const std::string& path);

using runtime::is_standard_output;
/// Whether a report printed beside this file would mix with it. Nothing mixes in /dev/null.
bool takes_standard_output(const std::string& path);

}  // namespace tesela::io
