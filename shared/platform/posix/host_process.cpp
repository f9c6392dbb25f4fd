#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "shared/platform/host_process.hpp"

namespace stint {

std::uint32_t own_process_id() { return static_cast<std::uint32_t>(::getpid()); }

bool process_exists(std::uint32_t id) {
  const auto process = static_cast<pid_t>(id);
  return process > 0 && (::kill(process, 0) == 0 || errno == EPERM);
}

Path host_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool has_environment_variable(const char* name) { return std::getenv(name) != nullptr; }

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  ::pthread_atfork(before, in_parent, in_child);
}

void on_orderly_exit(void (*tell)(int status)) {
  ::on_exit([](int status, void* function) { reinterpret_cast<void (*)(int)>(function)(status & 0xFF); },
            reinterpret_cast<void*>(tell));
}

void write_standard_output(std::string_view text) {
  while (!text.empty()) {
    const auto written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace stint
