// CMakeLists.txt gives this suite its environment.

#include "tests/cuda_double/tests/support.hpp"

BOOST_AUTO_TEST_SUITE(settings)

BOOST_AUTO_TEST_CASE(the_devices_are_as_asked) {
  int count = 0;
  int ratio = 0;
  cudaDeviceProp properties{};
  SUCCEEDS(cudaGetDeviceCount(&count));
  SUCCEEDS(cudaGetDeviceProperties(&properties, 2));
  SUCCEEDS(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, 2));
  BOOST_TEST(count == 3);
  BOOST_TEST(properties.name == std::string("CUDA double (consumer)"));
  BOOST_TEST(ratio == 64);
  BOOST_TEST(refused("no device 3", [] { cudaSetDevice(3); }));
}

BOOST_AUTO_TEST_CASE(allocations_are_limited_failed_and_counted) {
  void* data = device_bytes(600);
  void* more = nullptr;
  BOOST_TEST(cudaMalloc(&more, 401) == cudaErrorMemoryAllocation);
  BOOST_TEST(cudaMalloc(&more, 1) == cudaErrorMemoryAllocation);  // The injected one.
  BOOST_TEST(cudaGetErrorName(cudaGetLastError()) == std::string("cudaErrorMemoryAllocation"));
  SUCCEEDS(cudaMalloc(&more, 300));
  SUCCEEDS(cudaFree(data));
  std::size_t available = 0;
  std::size_t total = 0;
  SUCCEEDS(cudaMemGetInfo(&available, &total));
  BOOST_TEST(available == 700);
  BOOST_TEST(total == 1000);
  BOOST_TEST(FIND(cuda_double_calls)("cudaMalloc") == 4);
  BOOST_TEST(FIND(cuda_double_calls)("cudaHostRegister") == 0);
  BOOST_TEST(FIND(cuda_double_peak_bytes)(0) == 900);
  BOOST_TEST(FIND(cuda_double_peak_bytes)(1) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
