#include <cmath>
#include <csignal>

#include "tests/cuda_double/tests/support.hpp"

BOOST_FIXTURE_TEST_SUITE(memory, FreshDevices)

BOOST_AUTO_TEST_CASE(new_memory_is_poisoned) {
  BOOST_TEST(std::isnan(download(device_array<double>(5000), 5000).back()));
  BOOST_TEST(std::isnan(download(device_array<float>(1), 1).front()));
}

BOOST_AUTO_TEST_CASE(the_host_faults_on_a_device_pointer) {
  volatile int* data = upload<int>({1});
  BOOST_TEST(dies(SIGSEGV, "", [&] { *data = 2; }));
}

BOOST_AUTO_TEST_CASE(pointers_are_identified) {
  const auto attributes = [](const void* pointer) {
    cudaPointerAttributes result{};
    SUCCEEDS(cudaPointerGetAttributes(&result, pointer));
    return result;
  };
  std::vector<int> host(4);
  SUCCEEDS(cudaSetDevice(1));
  BOOST_TEST(attributes(device_array<int>(4) + 3).type == cudaMemoryTypeDevice);
  BOOST_TEST(attributes(device_array<int>(4)).device == 1);
  BOOST_TEST(attributes(pinned_int()).type == cudaMemoryTypeHost);
  BOOST_TEST(attributes(host.data()).type == cudaMemoryTypeUnregistered);
  SUCCEEDS(cudaHostRegister(&host[1], 8, 0));
  BOOST_TEST(attributes(&host[2]).type == cudaMemoryTypeHost);
  BOOST_TEST(cudaHostRegister(host.data(), 8, 0) == cudaErrorHostMemoryAlreadyRegistered);
  BOOST_TEST(cudaGetLastError() == cudaErrorHostMemoryAlreadyRegistered);
  SUCCEEDS(cudaHostUnregister(&host[1]));
}

BOOST_AUTO_TEST_CASE(copies_are_checked) {
  char* data = device_array<char>(100);
  char host[200] = {};
  const auto copy = [&](std::size_t pitch, std::size_t width, std::size_t height) {
    return cudaMemcpy2D(data, pitch, host, width, width, height, cudaMemcpyHostToDevice);
  };
  SUCCEEDS(copy(30, 10, 4));
  BOOST_TEST(refused("past the end", [&] { copy(30, 11, 4); }));
  BOOST_TEST(refused("exceeds the pitch", [&] { copy(9, 10, 2); }));
  BOOST_TEST(refused("MaxPitch", [&] { copy(std::size_t{1} << 31, 10, 1); }));
  BOOST_TEST(refused("direction", [&] { cudaMemcpy(data, host, 1, cudaMemcpyDeviceToHost); }));
  BOOST_TEST(refused("overlap", [&] { cudaMemcpy(data, data + 9, 10, cudaMemcpyDefault); }));
  SUCCEEDS(cudaMemcpy2D(data, 20, data + 10, 20, 10, 5, cudaMemcpyDefault));
}

BOOST_AUTO_TEST_CASE(a_copy_lies_inside_one_registration_or_outside_all) {
  char* data = device_array<char>(40);
  char host[40] = {};
  SUCCEEDS(cudaHostRegister(host + 10, 10, 0));
  SUCCEEDS(cudaHostRegister(host + 20, 10, 0));
  for (const int start : {0, 10, 20, 30})
    SUCCEEDS(cudaMemcpy(host + start, data, 10, cudaMemcpyDefault));
  for (const int start : {1, 11, 21})
    BOOST_TEST(cudaMemcpy(host + start, data, 10, cudaMemcpyDefault) == cudaErrorInvalidValue);
  BOOST_TEST(cudaMemcpy2DAsync(data, 1, host + 10, 10, 1, 2, cudaMemcpyDefault, nullptr) ==
             cudaErrorInvalidValue);
  BOOST_TEST(cudaGetLastError() == cudaErrorInvalidValue);
  SUCCEEDS(cudaHostUnregister(host + 10));
  SUCCEEDS(cudaHostUnregister(host + 20));
}

BOOST_AUTO_TEST_CASE(peer_copies_name_their_devices) {
  int* source = upload<int>({1, 2, 3, 4});
  SUCCEEDS(cudaSetDevice(1));
  int* target = upload<int>({0, 0, 0});
  BOOST_TEST(refused("device named", [&] { cudaMemcpyPeer(target, 0, source, 1, 4); }));
  cudaMemcpy3DPeerParms copy{};
  copy.srcPtr = {source, 8, 8, 2};
  copy.srcPos = {4, 0, 0};
  copy.dstPtr = {target, 4, 4, 2};
  copy.dstDevice = 1;
  copy.extent = {4, 2, 1};
  SUCCEEDS(cudaMemcpy3DPeerAsync(&copy, nullptr));
  SUCCEEDS(cudaMemcpyPeer(target + 2, 1, source, 0, 4));
  BOOST_CHECK(download(target, 3) == std::vector({2, 4, 1}));
}

BOOST_AUTO_TEST_CASE(memory_must_outlive_queued_work) {
  int* data = device_array<int>(1);
  int* pinned = pinned_int();
  int registered = 0;
  SUCCEEDS(cudaHostRegister(&registered, 4, 0));
  SUCCEEDS(cudaMemcpyAsync(data, pinned, 4, cudaMemcpyDefault, nullptr));
  SUCCEEDS(cudaMemcpyAsync(&registered, data, 4, cudaMemcpyDefault, nullptr));
  BOOST_TEST(refused("still needs", [&] { cudaFree(data); }));
  BOOST_TEST(refused("still needs", [&] { cudaFreeHost(pinned); }));
  BOOST_TEST(refused("still needs", [&] { cudaHostUnregister(&registered); }));
  SUCCEEDS(cudaDeviceSynchronize());
  SUCCEEDS(cudaFree(data));
  SUCCEEDS(cudaFreeHost(pinned));
  SUCCEEDS(cudaHostUnregister(&registered));
  BOOST_TEST(refused("live block", [&] { cudaFree(data); }));
  BOOST_TEST(refused("freed", [&] { cudaMemset(data, 0, 4); }));
}

BOOST_AUTO_TEST_CASE(a_blocking_upload_frees_its_source_but_may_not_have_arrived) {
  int* data = device_array<int>(1);
  std::vector<int> source{7};
  int seen = 0;
  SUCCEEDS(cudaMemcpy(data, source.data(), 4, cudaMemcpyHostToDevice));
  source[0] = 8;
  cudaStream_t stream = new_stream();
  SUCCEEDS(cudaMemcpyAsync(&seen, data, 4, cudaMemcpyDeviceToHost, stream));
  SUCCEEDS(cudaStreamSynchronize(stream));
  BOOST_TEST(seen == -1);
  BOOST_TEST(download(data, 1)[0] == 7);
}

BOOST_AUTO_TEST_CASE(an_asynchronous_upload_keeps_its_pageable_source) {
  int* data = device_array<int>(1);
  BOOST_TEST(refused("pageable source", [&] {
    int source = 7;
    cudaMemcpyAsync(data, &source, 4, cudaMemcpyHostToDevice, nullptr);
    source = 8;
    cudaDeviceSynchronize();
  }));
}

BOOST_AUTO_TEST_CASE(a_reset_destroys_only_the_current_device) {
  const int* kept = upload<int>({1});
  SUCCEEDS(cudaSetDevice(1));
  const int* lost = upload<int>({2});
  cudaStream_t stream = new_stream();
  SUCCEEDS(cudaDeviceReset());
  BOOST_TEST(download(kept, 1)[0] == 1);
  BOOST_TEST(refused("freed", [&] { download(lost, 1); }));
  BOOST_TEST(refused("destroyed", [&] { cudaStreamSynchronize(stream); }));
}

BOOST_AUTO_TEST_SUITE_END()
