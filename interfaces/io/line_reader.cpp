#include "interfaces/io/line_reader.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "interfaces/io/memory.hpp"

namespace tesela::io {

LineReader::LineReader(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
}

std::optional<std::string_view> LineReader::next() {
  ++line_number_;
  std::size_t end = unread_.find('\n');
  while (end == std::string_view::npos && refill()) end = unread_.find('\n');
  if (unread_.empty()) {
    line_number_ = std::max<Index>(line_number_ - 1, 1);
    return std::nullopt;
  }
  std::string_view line = unread_.substr(0, end);
  unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
  return line;
}

std::string_view LineReader::peek() {
  if (unread_.empty()) refill();
  return unread_;
}

std::string_view LineReader::take() {
  peek();
  return std::exchange(unread_, {});
}

void LineReader::note_item(std::size_t earlier, const Quota& quota) {
  note_item();
  if (earlier >= quota.most)
    throw Error(fmt::format("{}: it has over {} {}", path_, quota.most, quota.items));
  // Tables grow by doubling, so there must be room for as many again.
  constexpr std::size_t between_checks = 1 << 17;
  if (earlier == 0 || earlier % between_checks != 0) return;
  require_memory(static_cast<double>(earlier * quota.bytes),
                 fmt::format("{}: reading more than {} {}", path_, earlier, quota.items));
}

void LineReader::fail(std::string_view message) const {
  throw Error(fmt::format("{}: line {}: {}", path_, line_number_, message));
}

void LineReader::move_unread_to_front() {
  if (unread_.size() < capacity_) {
    std::copy(unread_.begin(), unread_.end(), buffer_.get());
    return;
  }
  if (capacity_ >= longest_gap)
    fail(fmt::format("the line is longer than {} MiB", longest_gap >> 20));
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_ *= 2);
  std::ranges::copy(unread_, larger.get());
  buffer_ = std::move(larger);
}

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  move_unread_to_front();
  if (gap_ > longest_gap) {
    throw Error(fmt::format("{}: over {} MiB of it in a row give nothing that can be used", path_,
                            longest_gap >> 20));
  }
  const int count =
      gzread(file_.get(), buffer_.get() + kept, static_cast<unsigned>(capacity_ - kept));
  if (count <= 0) {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw Error(fmt::format("cannot read {}: {}", path_, strerror(errno)));
    if (status != Z_OK) fail("the gzip data is damaged or truncated");
  }
  unread_ = {buffer_.get(), kept + static_cast<std::size_t>(count)};
  gap_ += static_cast<std::size_t>(count);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (gztell(file_.get()) == count && unread_.starts_with(byte_order_mark)) {
    unread_.remove_prefix(byte_order_mark.size());
  }
  return count > 0;
}

}  // namespace tesela::io
