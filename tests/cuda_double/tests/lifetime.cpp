// Only children call CUDA here, so that each meets a runtime that has not started.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/cuda_double/tests/support.hpp"

namespace {

/// The exit status of a child that runs `body` and exits with its result.
int in_child(int (*body)()) {
  const pid_t child = fork();
  if (child == 0) std::exit(body());
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int any_call() { return cudaSetDevice(0); }

void exit_with_any_call() { _exit(any_call()); }

}  // namespace

BOOST_AUTO_TEST_SUITE(lifetime)

BOOST_AUTO_TEST_CASE(the_runtime_does_not_survive_a_fork) {
  BOOST_TEST(in_child([] { return in_child(any_call); }) == cudaSuccess);
  BOOST_TEST(in_child([] { return any_call() == cudaSuccess ? in_child(any_call) : 1; }) ==
             cudaErrorInitializationError);
}

BOOST_AUTO_TEST_CASE(it_is_gone_before_earlier_exit_handlers_run) {
  BOOST_TEST(in_child([] { return std::atexit(exit_with_any_call) == 0 ? any_call() : 1; }) ==
             cudaErrorCudartUnloading);
  BOOST_TEST(in_child([] {
               if (any_call() == cudaSuccess) std::atexit(exit_with_any_call);
               return 1;
             }) == cudaSuccess);
}

BOOST_AUTO_TEST_SUITE_END()
