#include "tests/cuda_double/tests/support.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

boost::test_tools::predicate_result dies(int signal, const std::string& message,
                                         const std::function<void()>& misuse) {
  int ends[2];
  BOOST_REQUIRE(pipe(ends) == 0);
  const pid_t child = fork();
  BOOST_REQUIRE(child >= 0);
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    dup2(ends[1], STDERR_FILENO);
    FIND(cuda_double_adopt_runtime)();
    misuse();
    _exit(0);
  }
  close(ends[1]);
  std::string printed;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) printed += letter;
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  boost::test_tools::predicate_result result = WIFSIGNALED(status) && WTERMSIG(status) == signal &&
                                               printed.find(message) != std::string::npos;
  result.message() << "wait status " << status << ", printed: " << printed;
  return result;
}

boost::test_tools::predicate_result refused(const std::string& rule,
                                            const std::function<void()>& misuse) {
  return dies(SIGABRT, rule, misuse);
}

FreshDevices::FreshDevices() {
  for (const int device : {1, 0}) {
    SUCCEEDS(cudaSetDevice(device));
    SUCCEEDS(cudaDeviceReset());
  }
}

cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  SUCCEEDS(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  SUCCEEDS(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

void* device_bytes(std::size_t size) {
  void* data = nullptr;
  SUCCEEDS(cudaMalloc(&data, size));
  return data;
}

int* pinned_int() {
  void* data = nullptr;
  SUCCEEDS(cudaMallocHost(&data, sizeof(int)));
  *static_cast<int*>(data) = 0;
  return static_cast<int*>(data);
}
