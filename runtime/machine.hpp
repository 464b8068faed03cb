#pragma once

namespace tesela::runtime {

/// Has the next `machine()` look for the devices again. No workers may be running.
void forget_machine();

}  // namespace tesela::runtime
