#include "runtime/together.hpp"

#include <new>

#include "runtime/network.hpp"
#include "runtime/recorder.hpp"

namespace tesela::runtime {

Company::Company(const Grid& grid)
    : network_(grid.size() > 1 && Recording::current() == nullptr ? grid.network().get()
                                                                  : nullptr) {
  if (network_ != nullptr) network_->failure_is_known = false;
}

Index Company::agree(Index value) const {
  return network_ != nullptr ? network_->minimum(value) : value;
}

void Company::spread_failure() const {
  if (network_ == nullptr) throw;
  try {
    throw;
  } catch (const FailedElsewhere&) {
    network_->abandon(nullptr);
    throw Error(network_->cause());
  } catch (const std::bad_alloc&) {
    network_->abandon("the host is out of memory");
    throw;
  } catch (const std::exception& error) {
    network_->abandon(error.what());
    throw;
  } catch (...) {
    network_->abandon("an exception was thrown");
    throw;
  }
}

}  // namespace tesela::runtime
