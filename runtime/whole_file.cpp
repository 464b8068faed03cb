#include "runtime/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <mutex>
#include <random>
#include <utility>

#include <tesela/types.hpp>

namespace tesela::runtime {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded, const std::string& path) {
  if (!succeeded) throw Error("cannot write " + path + ": " + std::strerror(errno));
}

/// While there are drafts, it takes those signals that would end the process and leave them behind.
/// A signal that the program handles or ignores stays the program's.
class Sweeper {
public:
  static void watch(const std::string& draft) {
    const std::scoped_lock lock(mutex);
    auto* const slot = std::ranges::find(slots, false, is_used);
    if (slot == slots.end() || draft.size() >= slot->path.size()) return;
    std::copy_n(draft.c_str(), draft.size() + 1, slot->path.begin());
    slot->used = true;
    replace_handlers(SIG_DFL, sweep);
  }

  static void forget(const std::string& draft) {
    const std::scoped_lock lock(mutex);
    for (Slot& slot : slots) {
      if (draft == slot.path.data()) slot.used = false;
    }
    if (std::ranges::none_of(slots, is_used)) replace_handlers(sweep, SIG_DFL);
  }

private:
  /// Never freed, since the handler may run on any thread.
  struct Slot {
    std::atomic<bool> used;
    std::array<char, PATH_MAX> path;
  };

  static bool is_used(const Slot& slot) { return slot.used; }

  static void sweep(int signal) {
    if (signal == SIGXFSZ) return;  // the write then fails, as on a full disk
    for (const Slot& slot : slots) {
      if (slot.used) unlink(slot.path.data());
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static void replace_handlers(void (*old)(int), void (*handler)(int)) {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != old) continue;
      action.sa_handler = handler;
      sigaction(signal, &action, nullptr);
    }
  }

  static inline std::mutex mutex;
  static inline std::array<Slot, 16> slots{};
};

}  // namespace

std::optional<fs::path> file_to_replace(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    errno = EISDIR;
    require(!S_ISDIR(status.st_mode), path);
    if (is_standard_output(path)) return std::nullopt;
    require(access(path.c_str(), W_OK) == 0, path);
    if (!S_ISREG(status.st_mode)) return std::nullopt;
  } else {
    require(errno == ENOENT, path);
  }
  fs::path target = fs::absolute(path);
  while (fs::is_symlink(target)) {
    const fs::path folder = fs::canonical(target.parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;  // as in /dev/fd/3
    target = folder / fs::read_symlink(target);
  }
  require(access(target.parent_path().c_str(), W_OK) == 0, path);
  return target;
}

bool is_standard_output(const std::string& path) {
  struct stat file {};
  struct stat output {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

WholeFile::WholeFile(std::string path) : path_(std::move(path)), target_(file_to_replace(path_)) {
  if (target_) {
    open_draft(*target_);
    return;
  }
  descriptor_ = is_standard_output(path_) ? dup(STDOUT_FILENO)
                                          : open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  check(descriptor_ >= 0);
}

WholeFile::~WholeFile() {
  close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  Sweeper::forget(draft_);
}

void WholeFile::open_draft(const fs::path& target) {
  draft_ = target.parent_path() / (".tesela-" + std::to_string(std::random_device()()));
  Sweeper::watch(draft_);
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) Sweeper::forget(draft_);
  check(descriptor_ >= 0);
  // Some file systems have no permissions to keep.
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode);
}

void WholeFile::check(bool succeeded) const { require(succeeded, path_); }

void WholeFile::commit() {
  if (!target_) return;
  check(fsync(descriptor_) == 0 && rename(draft_.c_str(), target_->c_str()) == 0);
  Sweeper::forget(std::exchange(draft_, {}));
}

}  // namespace tesela::runtime
