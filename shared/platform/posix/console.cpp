#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <system_error>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/posix/descriptor.hpp"

namespace stint {
namespace {

std::atomic<bool> stop_was_signalled = false;
std::atomic<bool> are_signals_left = false;
std::atomic<int> latest_stop_signal = 0;
// This says when each signal came, until it is taken.
std::array<std::atomic<Clock::time_point>, NSIG> untaken_signals;

void on_stop_signal(int number) {
  latest_stop_signal = number;
  if (!are_signals_left) {
    stop_was_signalled = true;
    return;
  }
  Clock::time_point none;
  untaken_signals[number].compare_exchange_strong(none, Clock::now());
}

void catch_signal(int number) {
  struct sigaction action {};
  ::sigaction(number, nullptr, &action);
  if (number == SIGHUP && action.sa_handler == SIG_IGN) return;  // This is nohup.
  action = {};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

struct stat status_of_stream(int descriptor) {
  struct stat status {};
  ::fstat(descriptor, &status);
  return status;
}

// Whoever shares a descriptor may have made it non-blocking.
bool worth_another_try(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{descriptor, event, 0};
  ::poll(&wanted, 1, -1);
  return true;
}

}  // namespace

bool write_everything(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && !worth_another_try(descriptor, POLLOUT)) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

ssize_t read_some(int descriptor, std::span<std::byte> to) {
  for (;;) {
    const auto bytes = ::read(descriptor, to.data(), to.size());
    if (bytes >= 0 || !worth_another_try(descriptor, POLLIN)) return bytes;
  }
}

void prepare_console() {
  // Were one of the three closed, a run's file would get its number, and messages would be written into it.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(standard, F_GETFD) == -1) ::open("/dev/null", O_RDWR);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails like a full disk
}

void restore_console() {}

void catch_stop_signals() { std::ranges::for_each(stop_signals, catch_signal); }

bool stop_signalled() { return stop_was_signalled; }

bool is_stop_from_system() { return latest_stop_signal == SIGTERM || latest_stop_signal == SIGHUP; }

void leave_signals_to_program() {
  are_signals_left = true;
  std::ranges::for_each(program_signals, catch_signal);
}

std::optional<StopSignal> take_signal() {
  for (int number = 1; number < NSIG; ++number) {
    if (untaken_signals[number].load() == Clock::time_point()) continue;
    const bool asks_to_end = number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGXCPU;
    return StopSignal{number, number == SIGINT, untaken_signals[number].exchange({}), asks_to_end};
  }
  return std::nullopt;
}

bool is_terminal_at_prompt() {
  termios modes{};
  return ::tcgetpgrp(STDIN_FILENO) == ::getpgrp() && ::tcgetattr(STDIN_FILENO, &modes) == 0 &&
         (modes.c_lflag & ICANON) == 0;
}

std::optional<Terminal> error_terminal() {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  const char* kind = std::getenv("TERM");
  return Terminal{.columns = size.ws_col > 0 ? size.ws_col : 80,
                  .escapes = kind != nullptr && std::string_view(kind) != "dumb"};
}

bool write_output(std::string_view bytes) { return write_everything(STDOUT_FILENO, bytes); }
bool write_error(std::string_view bytes) { return write_everything(STDERR_FILENO, bytes); }

std::optional<std::string> way_to_empty_line() {
  // A terminal wraps only when a character follows a full line. So a line's worth of spaces leaves the
  // cursor's line just if the cursor was not at its start. It also wipes a progress bar that ended with a
  // return.
  if (winsize size{}; ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    return std::string(size.ws_col, ' ') + '\r';
  struct stat status {};
  if (::fstat(STDERR_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // The file is most often open for writing alone.
  const int file = ::open("/proc/self/fd/2", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  char last = '\n';
  const bool is_within_line = ::pread(file, &last, 1, status.st_size - 1) == 1 && last != '\n';
  ::close(file);
  return is_within_line ? "\n" : "";
}

OutputLedToError::OutputLedToError() : original_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

OutputLedToError::~OutputLedToError() {
  ::dup2(static_cast<int>(original_), STDOUT_FILENO);
  ::close(static_cast<int>(original_));
}

bool console_closes_on_exit() { return false; }

void wait_for_enter() {
  std::string line;
  std::getline(std::cin, line);
}

StreamPlaces stream_places() {
  return {::lseek(STDIN_FILENO, 0, SEEK_CUR), ::lseek(STDOUT_FILENO, 0, SEEK_CUR)};
}

bool rewind_streams(const StreamPlaces& places) {
  const auto input = status_of_stream(STDIN_FILENO);
  const auto output = status_of_stream(STDOUT_FILENO);
  const auto errors = status_of_stream(STDERR_FILENO);
  const bool is_log =
      S_ISCHR(output.st_mode) || (output.st_dev == errors.st_dev && output.st_ino == errors.st_ino);
  if (!is_log && (places.output < 0 || stream_places().output != places.output)) return false;
  return S_ISCHR(input.st_mode) || ::lseek(STDIN_FILENO, places.input, SEEK_SET) >= 0;
}

InputKind standard_input_kind() {
  if (::isatty(STDIN_FILENO) != 0) return InputKind::terminal;
  struct stat status {};
  ::fstat(STDIN_FILENO, &status);
  return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ? InputKind::pipe : InputKind::file;
}

std::size_t read_standard_input(std::span<std::byte> to) {
  [[maybe_unused]] static const int pipe_bytes = ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, static_cast<int>(mib));
  const auto bytes = read_some(STDIN_FILENO, to);
  if (bytes < 0) refuse("Cannot read standard input: {}.", std::generic_category().message(errno));
  return static_cast<std::size_t>(bytes);
}

}  // namespace stint
