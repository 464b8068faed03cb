#include "perf/bench/launch.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>

#include <tesela/types.hpp>

#include "perf/bench/argv.hpp"
#include "perf/bench/process.hpp"

namespace tesela::bench {
namespace {

constexpr std::string_view marker = "tesela-message:";

[[noreturn]] void become(std::vector<std::string>& command, int channel) {
  // The launcher then ends its ranks.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(channel, STDIN_FILENO);
  dup2(channel, STDOUT_FILENO);
  const std::vector<char*> words = argv_of(command);
  execvp(words.front(), words.data());
  std::fprintf(stderr, "cannot run %s: %s\n", words.front(), std::strerror(errno));
  _exit(EXIT_FAILURE);
}

}  // namespace

Launch::Launch(std::vector<std::string> command) : launcher_(command.front()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) id_ = fork();
  if (id_ < 0) throw Error(fmt::format("cannot start {}: {}", launcher_, std::strerror(errno)));
  if (id_ == 0) become(command, ends[1]);
  close(ends[1]);
  channel_ = fdopen(ends[0], "r");
  // A launcher that has gone shows as the end of its replies.
  std::signal(SIGPIPE, SIG_IGN);
}

Launch::~Launch() {
  write_message(fileno(channel_), "");
  waitpid(id_, nullptr, 0);
  std::fclose(channel_);
}

std::string Launch::ask(const std::string& request) const {
  write_message(fileno(channel_), request);
  const Reply reply{read_message(channel_)};
  if (reply.bytes.empty()) throw Error(launcher_ + " ended without an answer");
  return reply.value();
}

void write_message(int descriptor, const std::string& message) {
  std::string digits;
  for (const unsigned char byte : message) digits += fmt::format("{:02x}", byte);
  dprintf(descriptor, "%s%s\n", std::string(marker).c_str(), digits.c_str());
}

std::string read_message(std::FILE* stream) {
  std::string line;
  for (int letter = 0; (letter = std::fgetc(stream)) != EOF;) {
    line += static_cast<char>(letter);
    if (letter != '\n') continue;
    if (line.find(marker) != std::string::npos) break;
    std::fputs(line.c_str(), stderr);
    line.clear();
  }
  std::string message;
  if (!line.ends_with('\n')) return message;
  for (std::size_t at = line.find(marker) + marker.size(); at + 2 < line.size(); at += 2) {
    unsigned char byte = 0;
    std::from_chars(&line[at], &line[at + 2], byte, 16);
    message += static_cast<char>(byte);
  }
  return message;
}

}  // namespace tesela::bench
