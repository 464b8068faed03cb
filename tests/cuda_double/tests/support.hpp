#pragma once

// These tests link NVIDIA's libraries and find the double through the loader, as the product does.

#include <dlfcn.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <cuda_runtime_api.h>
#include <boost/test/unit_test.hpp>

#include "tests/cuda_double/counters.hpp"

#define FIND(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_DEFAULT, #function))

/// Runs `misuse` in a child process, which must die of `signal` after printing `message`.
boost::test_tools::predicate_result dies(int signal, const std::string& message,
                                         const std::function<void()>& misuse);
/// The same for an abort that names `rule`.
boost::test_tools::predicate_result refused(const std::string& rule,
                                            const std::function<void()>& misuse);

/// Every status type in CUDA gives success the value 0.
#define SUCCEEDS(call) BOOST_REQUIRE(static_cast<int>(call) == 0)

/// Gives each test two fresh devices, with device 0 current.
struct FreshDevices {
  FreshDevices();
};

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking);
cudaEvent_t new_event();
void* device_bytes(std::size_t size);
/// One pinned integer, set to 0.
int* pinned_int();

template <class T>
T* device_array(std::size_t size) {
  return static_cast<T*>(device_bytes(size * sizeof(T)));
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* data = device_array<T>(values.size());
  SUCCEEDS(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  SUCCEEDS(cudaDeviceSynchronize());
  return data;
}

/// Waits only for the legacy stream and the blocking ones.
template <class T>
std::vector<T> download(const T* data, std::size_t size) {
  std::vector<T> values(size);
  SUCCEEDS(cudaMemcpy(values.data(), data, size * sizeof(T), cudaMemcpyDefault));
  return values;
}
