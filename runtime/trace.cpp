#include "runtime/trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/process.hpp"
#include "runtime/whole_file.hpp"

namespace tesela::runtime::trace {
namespace {

/// About 200 MB of memory, and of file.
constexpr std::size_t most_spans = 2'000'000;

struct Timeline {
  struct Entry {
    Span span;
    Clock::time_point end;
  };

  std::mutex mutex;
  std::map<std::string, std::vector<Entry>> lanes;
  std::size_t spans = 0;
  std::size_t kept = 0;
};

/// Fixed at the first call, since the program may change its folder.
const std::filesystem::path& target() {
  static const auto* const path = new std::filesystem::path([] {
    const char* const name = std::getenv("TESELA_TRACE");
    if (name == nullptr || *name == '\0') return std::filesystem::path();
    std::filesystem::path found = std::filesystem::absolute(name);
    if (const std::optional<int> rank = rank_from_environment()) {
      found.replace_extension(std::to_string(*rank).append(found.extension()));
    }
    return found;
  }());
  return *path;
}

double microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

void print(std::ostream& out, const Submission& submission, Clock::time_point origin) {
  out << R"(, "task": )" << submission.task << R"(, "call": )" << submission.call
      << R"(, "submitted": )" << microseconds(std::max(submission.time, origin) - origin)
      << R"(, "after": [)";
  const char* separator = "";
  for (const std::size_t task : submission.after) out << std::exchange(separator, ",") << task;
  out << ']';
}

void print(std::ostream& out, const Timeline& timeline) {
  Clock::time_point origin = Clock::time_point::max();
  for (const auto& lane : timeline.lanes) origin = std::min(origin, lane.second[0].span.start);
  out.imbue(std::locale::classic());
  out.precision(12);
  out << R"({"otherData": {"format": "tesela-trace", "version": 1, "dropped": )"
      << timeline.spans - timeline.kept << R"(}, "traceEvents": [)";
  int number = 0;
  for (const auto& [lane, entries] : timeline.lanes) {
    const std::string where = R"("pid": 1, "tid": )" + std::to_string(++number);
    out << (number > 1 ? ",\n" : "\n") << R"({"ph": "M", "name": "thread_name", )" << where
        << R"(, "args": {"name": ")" << lane << "\"}}";
    for (const auto& [span, end] : entries) {
      out << ",\n"
          << R"({"ph": "X", "name": ")" << span.name << "\", " << where << R"(, "ts": )"
          << microseconds(span.start - origin) << R"(, "dur": )" << microseconds(end - span.start)
          << R"(, "args": {"flops": )" << span.flops << R"(, "column": )" << span.column
          << R"(, "bytes": )" << span.bytes;
      if (span.submission) print(out, *span.submission, origin);
      out << "}}";
    }
  }
  out << "\n]}\n";
}

void write() {
  auto& timeline = per_process<Timeline>();
  const std::scoped_lock lock(timeline.mutex);
  if (timeline.lanes.empty()) return;
  try {
    WholeFile file(target());
    std::ofstream out(file.path_to_write(), std::ios::app);
    print(out, timeline);
    out.close();
    file.check(out.good());
    file.commit();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tesela: the trace is lost: %s\n", error.what());
  }
}

}  // namespace

bool enabled() {
  static const bool tracing = !target().empty() && std::atexit(write) == 0;
  return tracing;
}

void add(Span span) noexcept {
  auto& timeline = per_process<Timeline>();
  const std::scoped_lock lock(timeline.mutex);
  ++timeline.spans;
  if (timeline.kept == most_spans) return;
  try {
    auto& lane = timeline.lanes[std::move(span.lane)];
    if (!lane.empty()) span.start = std::max(span.start, lane.back().end);
    lane.push_back({std::move(span), Clock::now()});
    ++timeline.kept;
  } catch (const std::bad_alloc&) {
    std::erase_if(timeline.lanes, [](const auto& lane) { return lane.second.empty(); });
  }
}

std::string lane_of_caller() { return "caller " + std::to_string(gettid()); }

}  // namespace tesela::runtime::trace
