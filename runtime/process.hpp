#pragma once

#include <pthread.h>

#include <cstddef>
#include <new>

namespace tesela::runtime {

/// State that lives as long as the process, so that static objects may use Tesela at exit. A forked
/// child starts with a new one, because the parent's threads may have held its locks.
template <class State>
State& per_process() {
  // Not on the heap, since the first use may be where nothing can throw.
  alignas(State) static std::byte room[sizeof(State)];
  static State* const state = [] {
    pthread_atfork(nullptr, nullptr, [] { new (room) State(); });
    return new (room) State();
  }();
  return *state;
}

/// Says that threads or GPUs are in use, neither of which survives a fork.
void note_resources_in_use();
/// Says that CUDA is being unloaded.
void note_exit();
/// Whether it is, or this process was forked from one with resources. Calls then run serially.
bool resources_are_gone();

}  // namespace tesela::runtime
