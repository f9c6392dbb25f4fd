#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <optional>
#include <span>
#include <system_error>

#include "shared/base/error.hpp"
#include "shared/platform/posix/descriptor.hpp"

// A fork of this process that does one small task, and talks to it through a socket.
namespace stint {

struct ForkedProcess {
  pid_t id;
  int socket;
};

// This process must have only one thread. The fork has every signal blocked, and exits after the task.
inline ForkedProcess fork_with_socket(const std::function<void(int socket)>& task) {
  std::array<int, 2> ends{};
  const pid_t id = ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0 ? ::fork() : -1;
  if (id < 0) fail(ExitCode::storage, "Cannot start a process: {}.", std::generic_category().message(errno));
  ::close(ends[id == 0 ? 0 : 1]);
  if (id != 0) return {id, ends[0]};
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
  task(ends[1]);
  ::close(ends[1]);
  std::_Exit(EXIT_SUCCESS);
}

template <typename T>
void send_value(int socket, const T& value) {
  ::send(socket, &value, sizeof value, MSG_NOSIGNAL);
}

// Returns nothing once the other end has closed.
template <typename T>
std::optional<T> receive_value(int socket) {
  T value{};
  if (read_some(socket, std::as_writable_bytes(std::span(&value, 1))) != sizeof value) return std::nullopt;
  return value;
}

inline bool becomes_readable(int socket, Seconds timeout) {
  pollfd wanted{socket, POLLIN, 0};
  return ::poll(&wanted, 1, static_cast<int>(timeout / 1ms)) > 0;
}

}  // namespace stint
