#pragma once

// StarPU asks for a tile's memory again and again until it gets it. If it never will, the calls in
// flight fail, and the tile gets a placeholder so that their graphs can end.

#include <cstddef>

namespace tesela::runtime::starpu::shortage {

/// An address that stands for no memory.
std::byte* placeholder();

/// For an allocation that has failed: null to have StarPU try again, or else the placeholder.
std::byte* give_up(unsigned node, std::size_t bytes) noexcept;
/// Says that a task or a call has begun, which may free some memory.
void note_progress() noexcept;

}  // namespace tesela::runtime::starpu::shortage
