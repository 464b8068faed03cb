#pragma once

// The life of StarPU's workers, and the memory that they may use.

#include <cstddef>
#include <memory>

namespace tesela::runtime::starpu {

class Scheduler;

/// Starts StarPU on this process's machine, unless it is running, and returns its scheduler.
std::shared_ptr<Scheduler> start();

/// Frees the buffers that StarPU keeps for later tiles in one memory.
void free_idle_buffers(unsigned node);

/// Starts the workers with those of the OpenCL devices, which no dense call does. If the others are
/// running, it first finishes the calls in flight. Returns the `Task::gpu` of the first such
/// device.
int start_with_opencl();

/// Limits the tiles on a GPU, by position in Machine::gpus, to what its free memory allows now, and
/// returns that limit: 0 if the GPU has failed. `needed` is what the next call would like to keep
/// there.
std::size_t budget_gpu_memory(int gpu, std::size_t needed);

/// How many of so many bytes the device at a task's `gpu` can give now, with no idle buffers.
std::size_t try_to_allocate(int gpu, std::size_t bytes);

/// Gives back the buffers that are kept for the next call.
void free_idle_gpu_memory();

/// Ends the workers, if they are running.
void stop();

}  // namespace tesela::runtime::starpu
