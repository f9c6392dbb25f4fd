// The program is the child of a keeper, which is a fork of this process. The keeper adopts every orphan among
// the program's descendants, and kills them all once its socket to this process closes. A process group could
// not do that job: the program must stay in the terminal's, and a descendant may leave any group.
#include "shared/platform/program_process.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "shared/base/error.hpp"
#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/posix/start_process.hpp"

namespace stint {
namespace {

// The keeper answers `start` with the program's id or a negated errno, and later sends its wait status.
enum KeeperOrder : int { start_program, terminate_program, release_descendants };

void send_number(int socket, int number) { ::send(socket, &number, sizeof number, MSG_NOSIGNAL); }

// Returns nothing once the other end has closed.
std::optional<int> receive_number(int descriptor) {
  int number = 0;
  if (read_some(descriptor, std::as_writable_bytes(std::span(&number, 1))) != sizeof number)
    return std::nullopt;
  return number;
}

bool becomes_readable(int descriptor, Seconds timeout) {
  pollfd wanted{descriptor, POLLIN, 0};
  return ::poll(&wanted, 1, static_cast<int>(timeout / 1ms)) > 0;
}

// Returns the program's id, or a negated errno.
int start_kept_program(const std::vector<std::string>& command, const EnvironmentChanges& changes) {
  // The keeper has only one thread, and no other use for its environment.
  for (const auto& [name, value] : changes)
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  return start_process(command, ProgramSearch::as_a_shell, [keeper = ::getpid()] {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // SIGHUP stays as it is, for the sake of nohup.
    for (int number = 1; number < NSIG; ++number) {
      if (number != SIGHUP) std::signal(number, SIG_DFL);
    }
    sigset_t none;
    ::sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    return ::getppid() == keeper;
  });
}

// The children of each child that dies become this process's own.
void kill_descendants() {
  do {
    std::ifstream children("/proc/thread-self/children");
    for (pid_t child = 0; children >> child;) ::kill(child, SIGKILL);
  } while (::wait(nullptr) > 0);
}

void keep_program(int socket, const std::vector<std::string>& command, const EnvironmentChanges& changes) {
  sigset_t signals;
  ::sigfillset(&signals);
  ::pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_NAME, "stint-keeper");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (receive_number(socket) != start_program) return;
  int program = start_kept_program(command, changes);
  // In a group of its own, the keeper outlives a kill of the supervisor's group.
  ::setpgid(0, 0);
  send_number(socket, program);

  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  std::array<pollfd, 2> news{{{socket, POLLIN, 0}, {::signalfd(-1, &signals, SFD_NONBLOCK), POLLIN, 0}}};
  while (true) {
    ::poll(news.data(), news.size(), -1);
    for (signalfd_siginfo taken{}; ::read(news[1].fd, &taken, sizeof taken) > 0;) continue;
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child != program) continue;
      send_number(socket, status);
      program = 0;
    }
    if (news[0].revents == 0) continue;
    const auto order = receive_number(socket);
    if (order == release_descendants) return;
    if (program > 0) ::kill(program, order ? SIGTERM : SIGKILL);
    if (!order) return kill_descendants();
  }
}

ProgramEnding ending_by_signal(int number) {
  const bool is_stop = std::ranges::find(stop_signals, number) != stop_signals.end();
  return {128 + number, number, is_stop || number == SIGKILL || number == SIGQUIT};
}

}  // namespace

std::string ending_text(const ProgramEnding& ending) {
  return ending.signal ? fmt::format("was ended by signal {}", *ending.signal)
                       : fmt::format("exited with status {}", ending.exit_code);
}

struct ProgramProcess::State {
  int socket = -1;
  int id = 0;
  std::optional<ProgramEnding> ending;
};

ProgramProcess::ProgramProcess(const std::vector<std::string>& command, const ProgramSetting& setting)
    : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  const pid_t keeper =
      ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0 ? ::fork() : -1;
  if (keeper < 0)
    fail(ExitCode::storage, "Cannot start a process: {}.", std::generic_category().message(errno));
  if (keeper == 0) {
    ::close(ends[0]);
    keep_program(ends[1], command, setting.environment);
    std::_Exit(EXIT_SUCCESS);
  }
  ::close(ends[1]);
  state_->socket = ends[0];
}

ProgramProcess::~ProgramProcess() {
  kill_all();
  ::close(state_->socket);
}

std::optional<StartFailure> ProgramProcess::start() {
  send_number(state_->socket, start_program);
  const int answer = receive_number(state_->socket).value_or(-ECHILD);
  if (answer < 0) return StartFailure{answer == -ENOENT, std::generic_category().message(-answer)};
  state_->id = answer;
  return std::nullopt;
}

int ProgramProcess::id() const { return state_->id; }

bool ProgramProcess::is_known_as_32_bit() const { return false; }

std::optional<ProgramEnding> ProgramProcess::ending(Seconds timeout) {
  if (state_->ending || !becomes_readable(state_->socket, timeout)) return state_->ending;
  // If the keeper was killed, the system has killed the program.
  const int status = receive_number(state_->socket).value_or(SIGKILL);
  state_->ending =
      WIFSIGNALED(status) ? ending_by_signal(WTERMSIG(status)) : ProgramEnding{WEXITSTATUS(status)};
  return state_->ending;
}

void ProgramProcess::ask_to_end() { send_number(state_->socket, terminate_program); }

void ProgramProcess::kill_all() {
  ::shutdown(state_->socket, SHUT_WR);
  while (becomes_readable(state_->socket, 2s) && receive_number(state_->socket)) continue;
}

void ProgramProcess::release() { send_number(state_->socket, release_descendants); }

}  // namespace stint
