#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/process.hpp"

namespace stint {

Path program_beside_this_one(std::string_view name) { return host_program().parent_path() / name; }

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

ParentPipes::ParentPipes(int parent_id)
    : in_(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)), out_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent_id) exit_at_once(EXIT_FAILURE);  // it died before that took effect

  // The signals are blocked rather than ignored, since a driver's compiler may install handlers of its own.
  sigset_t blocked = passed_on_signals();
  ::sigaddset(&blocked, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + 5);
  // Unlike 0, a limit of 1 also keeps the core from being piped to a crash reporter.
  const rlimit no_core{1, 1};
  ::setrlimit(RLIMIT_CORE, &no_core);

  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const int nothing = ::open("/dev/null", O_RDONLY);
  ::dup2(nothing, STDIN_FILENO);
  ::close(nothing);
}

std::string ParentPipes::read() const {
  std::array<char, 16 * kib> piece{};
  const auto bytes = read_some(static_cast<int>(in_), std::as_writable_bytes(std::span(piece)));
  return {piece.data(), static_cast<std::size_t>(std::max<ssize_t>(bytes, 0))};
}

void ParentPipes::write(std::string_view bytes) const {
  if (!write_everything(static_cast<int>(out_), bytes)) exit_at_once(EXIT_FAILURE);
}

void exit_at_once(int status) {
  std::fflush(stdout);
  std::fflush(stderr);
  std::_Exit(status);
}

}  // namespace stint
