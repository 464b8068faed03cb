#pragma once

#include <sys/types.h>

#include <vector>

#include <tesela/types.hpp>

namespace tesela::profile {

/// The processes that this one starts while the object lives, and all that they start. It adopts
/// those whose parents end, as daemons' do.
class Descendants {
public:
  Descendants();
  Descendants(const Descendants&) = delete;
  Descendants& operator=(const Descendants&) = delete;
  ~Descendants();

  [[nodiscard]] int runnable_threads() const;
  /// Collects the children that have ended, except the one that the caller waits for.
  void bury_orphans(pid_t awaited);
  /// Of the largest among those.
  [[nodiscard]] Index orphans_peak_bytes() const { return orphans_peak_bytes_; }

private:
  [[nodiscard]] std::vector<pid_t> children() const;

  std::vector<pid_t> earlier_;
  Index orphans_peak_bytes_ = 0;
};

}  // namespace tesela::profile
