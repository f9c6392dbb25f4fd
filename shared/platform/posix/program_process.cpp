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
#include <iterator>
#include <set>
#include <system_error>

#include "shared/platform/posix/forked_process.hpp"
#include "shared/platform/posix/signal_witness.hpp"
#include "shared/platform/posix/start_process.hpp"

namespace stint {
namespace {

// The keeper answers `start` with the program's id or a negated errno, and later sends its wait status. It
// ends its messages once it has no descendant left.
struct KeeperOrder {
  enum Kind { start, pass_on, release } kind = start;
  int signal = 0;           // This is passed on, unless it is 0.
  pid_t group_with_it = 0;  // The processes of this group have had that signal already.
};

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> found;
  const Path threads = fmt::format("/proc/{}/task", process);
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(threads, gone), end; thread != end;
       thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) found.push_back(child);
  }
  return found;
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
    for (const pid_t child : children_of(::getpid())) ::kill(child, SIGKILL);
  } while (::wait(nullptr) > 0);
}

void keep_program(int socket, const std::vector<std::string>& command, const EnvironmentChanges& changes) {
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_NAME, "stint-keeper");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto order = receive_value<KeeperOrder>(socket);
  if (!order) return;
  int program = start_kept_program(command, changes);
  // In a group of its own, the keeper outlives a kill of the supervisor's group.
  ::setpgid(0, 0);
  send_value(socket, program);

  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  std::array<pollfd, 2> news{{{socket, POLLIN, 0}, {::signalfd(-1, &signals, SFD_NONBLOCK), POLLIN, 0}}};
  for (std::set<pid_t> told;;) {
    // Nothing announces that the keeper has adopted a process.
    constexpr int ms_between_looks = 20;
    ::poll(news.data(), news.size(), order->signal != 0 ? ms_between_looks : -1);
    for (signalfd_siginfo taken{}; ::read(news[1].fd, &taken, sizeof taken) > 0;) continue;
    pid_t child = 0;
    for (int status = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child != program) continue;
      send_value(socket, status);
      program = 0;
    }
    if (child < 0) {
      // Closing with an order unread would make the supervisor's next read fail.
      ::shutdown(socket, SHUT_WR);
      while (receive_value<KeeperOrder>(socket)) continue;
      return;
    }
    if (news[0].revents != 0) {
      order = receive_value<KeeperOrder>(socket);
      if (!order && program > 0) ::kill(program, SIGKILL);
      if (!order) return kill_descendants();
      if (order->kind == KeeperOrder::release) return;
      told.clear();
    }
    if (order->signal == 0) continue;
    for (const pid_t each : program > 0 ? std::vector{program} : children_of(::getpid())) {
      if (told.insert(each).second && ::getpgid(each) != order->group_with_it) ::kill(each, order->signal);
    }
  }
}

bool has_opencl_in(pid_t process) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    if (line.find("libOpenCL") != std::string::npos) return true;
  }
  return false;
}

std::vector<pid_t> opencl_users_below(pid_t process) {
  std::vector<pid_t> users;
  for (const pid_t child : children_of(process)) {
    if (has_opencl_in(child)) users.push_back(child);
    std::ranges::copy(opencl_users_below(child), std::back_inserter(users));
  }
  return users;
}

std::uint64_t signals_ignored_by(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    constexpr std::string_view key = "SigIgn:";
    if (line.starts_with(key)) return std::strtoull(line.c_str() + key.size(), nullptr, 16) << 1U;
  }
  return 0;
}

}  // namespace

ProgramEnding ending_of(int status) {
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status)};
  const int number = WTERMSIG(status);
  const bool is_stop = std::ranges::find(stop_signals, number) != stop_signals.end();
  return {128 + number, number, is_stop || number == SIGKILL || number == SIGQUIT};
}

std::string ending_text(const ProgramEnding& ending) {
  return ending.signal ? fmt::format("was ended by signal {}", *ending.signal)
                       : fmt::format("exited with status {}", ending.exit_code);
}

struct ProgramProcess::State {
  SignalWitness witness;  // This comes first, so that it does not hold the keeper's socket open.
  ForkedProcess keeper;
  int id = 0;
  std::optional<ProgramEnding> ending;
};

ProgramProcess::ProgramProcess(const std::vector<std::string>& command, const ProgramSetting& setting)
    : state_(new State{SignalWitness(command), fork_with_socket([&](int socket) {
                         keep_program(socket, command, setting.environment);
                       })}) {}

ProgramProcess::~ProgramProcess() {
  kill_all();
  ::close(state_->keeper.socket);
}

std::optional<StartFailure> ProgramProcess::start() {
  send_value(state_->keeper.socket, KeeperOrder{KeeperOrder::start});
  const int answer = receive_value<int>(state_->keeper.socket).value_or(-ECHILD);
  if (answer < 0) return StartFailure{answer == -ENOENT, std::generic_category().message(-answer)};
  state_->id = answer;
  return std::nullopt;
}

int ProgramProcess::id() const { return state_->id; }

bool ProgramProcess::is_known_as_32_bit() const { return false; }

std::optional<ProgramEnding> ProgramProcess::ending(Seconds timeout) {
  if (state_->ending || !becomes_readable(state_->keeper.socket, timeout)) return state_->ending;
  // If the keeper was killed, the system has killed the program.
  state_->ending = ending_of(receive_value<int>(state_->keeper.socket).value_or(SIGKILL));
  return state_->ending;
}

bool ProgramProcess::have_all_ended(Seconds timeout) {
  return ending(timeout) && becomes_readable(state_->keeper.socket, timeout);
}

bool ProgramProcess::has_opencl_loaded() const { return !opencl_users_below(state_->keeper.id).empty(); }

std::uint64_t ProgramProcess::ignored_signals() const { return signals_ignored_by(state_->id); }

std::uint64_t ProgramProcess::signals_ignored_around_opencl() const {
  const auto users = opencl_users_below(state_->keeper.id);
  std::uint64_t ignored = users.empty() ? 0 : ~std::uint64_t{0};
  for (const pid_t user : users) ignored &= signals_ignored_by(user);
  return ignored;
}

bool ProgramProcess::was_signalled_too(const StopSignal& signal) { return state_->witness.has_had(signal); }

void ProgramProcess::pass_on(const StopSignal& signal, bool was_signalled_too) {
  send_value(state_->keeper.socket,
             KeeperOrder{KeeperOrder::pass_on, signal.number, was_signalled_too ? ::getpgrp() : 0});
}

void ProgramProcess::ask_to_end() { pass_on({SIGTERM}, false); }

void ProgramProcess::stop_passing_on() { pass_on({}, false); }

void ProgramProcess::kill_all() {
  const int socket = state_->keeper.socket;
  ::shutdown(socket, SHUT_WR);
  while (becomes_readable(socket, 2s) && receive_value<int>(socket)) continue;
}

void ProgramProcess::release() { send_value(state_->keeper.socket, KeeperOrder{KeeperOrder::release}); }

}  // namespace stint
