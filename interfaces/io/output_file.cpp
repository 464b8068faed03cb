#include "interfaces/io/output_file.hpp"

#include <unistd.h>
#include <zlib.h>

namespace tesela::io {

// zlib closes its copy of the descriptor before `commit` can sync the file. "T" is plain text.
OutputFile::OutputFile(const std::string& path)
    : file_(path),
      stream_(gzdopen(dup(file_.descriptor()), path.ends_with(".gz") ? "w" : "wT"), gzclose) {
  file_.check(stream_ != nullptr);
}

void OutputFile::write(std::string_view text) {
  file_.check(gzfwrite(text.data(), 1, text.size(), stream_.get()) == text.size());
}

void OutputFile::commit() {
  file_.check(gzclose(stream_.release()) == Z_OK);
  file_.commit();
}

void write_file(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void require_writable(const std::string& path) { runtime::file_to_replace(path); }

bool takes_standard_output(const std::string& path) {
  return path != "/dev/null" && is_standard_output(path);
}

}  // namespace tesela::io
