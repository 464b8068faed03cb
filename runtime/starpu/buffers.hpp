#pragma once

// Host memory for workspaces and messages. Within a call a buffer serves again, for the same size
// or a smaller one, since touching new pages takes several times as long as copying a panel.

#include <cstddef>

namespace tesela::runtime::starpu {

/// Null if there is no memory.
void* take_buffer(std::size_t bytes) noexcept;
void return_buffer(void* data) noexcept;
void free_idle_host_buffers() noexcept;

}  // namespace tesela::runtime::starpu
