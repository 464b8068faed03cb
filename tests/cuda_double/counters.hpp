#pragma once

// What a test may ask the double. Find these with dlsym(RTLD_DEFAULT, ...).

#include <cstddef>

/// How often an entry point, such as "cudaMalloc" or "cublasDgemm", has been called.
extern "C" long cuda_double_calls(const char* function);

/// Lets the child of a fork go on with its parent's CUDA state, which the real runtime never does.
extern "C" void cuda_double_adopt_runtime();

/// The most bytes that have been allocated on a device at one time.
extern "C" std::size_t cuda_double_peak_bytes(int device);
