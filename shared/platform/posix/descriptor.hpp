#pragma once

#include <sys/types.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <span>
#include <string_view>

#include "shared/platform/files.hpp"

// These declarations wrap descriptors and errors. Only the files in this folder include them.
namespace stint {

inline constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
// These go to a user's program too, but end any other Stint at once.
inline constexpr std::array program_signals{SIGQUIT, SIGXCPU, SIGALRM};

inline sigset_t passed_on_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : stop_signals) ::sigaddset(&signals, number);
  for (const int number : program_signals) ::sigaddset(&signals, number);
  return signals;
}

inline int descriptor_of(const File& file) { return static_cast<int>(file.handle()); }
[[noreturn]] void fail_on_file(std::string_view action, const Path& path, int cause = errno);
File open_file(const Path& path, int flags, mode_t rights = 0600);
// Opens a file for reading and writing, under none of the first three numbers.
File open_beside_program(const Path& path, int flags);

// Both block, and go on after a signal.
bool write_everything(int descriptor, std::string_view bytes);
ssize_t read_some(int descriptor, std::span<std::byte> to);

}  // namespace stint
