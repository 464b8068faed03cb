// Preloaded, it sends the signal in TEST_SIGNAL when a draft is written but not yet in its place.

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

extern "C" int fsync(int fd) {
  if (const char* const signal = std::getenv("TEST_SIGNAL")) std::raise(std::stoi(signal));
  return fdatasync(fd);
}
