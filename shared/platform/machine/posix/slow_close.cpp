#include "shared/platform/machine/slow_close.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "shared/platform/posix/descriptor.hpp"

namespace stint {
namespace {

// NFS keeps a removed file under another name while it is open, and its folder could then not be removed.
bool is_large_and_nameless(const File& file) {
  constexpr std::uint64_t bytes_worth_a_process = 64 * mib;
  struct stat status {};
  return ::fstat(descriptor_of(file), &status) == 0 && status.st_nlink == 0 &&
         static_cast<std::uint64_t>(status.st_blocks) * 512 >= bytes_worth_a_process;
}

// This runs in a child. It leaves an orphan that has only these two descriptors, and ends with the pipe.
[[noreturn]] void leave_holder(int file, int pipe) {
  if (::chdir("/") == 0 && ::dup2(file, STDOUT_FILENO) >= 0 && ::dup2(pipe, STDIN_FILENO) >= 0 &&
      ::syscall(SYS_close_range, STDERR_FILENO, ~0U, 0) == 0 && ::fork() == 0) {
    char none = 0;
    static_cast<void>(::read(STDIN_FILENO, &none, 1));
  }
  ::_exit(0);
}

}  // namespace

void close_without_waiting(File file) {
  std::array<int, 2> ends{};
  if (!is_large_and_nameless(file) || ::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const File reading("pipe", ends[0]);
  const File writing("pipe", ends[1]);
  const File closed_first = std::move(file);
  const pid_t child = ::fork();
  if (child == 0) leave_holder(descriptor_of(closed_first), ends[0]);
  while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

void LateFreeing::remove(const Path& path) {
  File file(path, ::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  remove_file(path);
  if (is_large_and_nameless(file)) files_.push_back(std::move(file));
}

}  // namespace stint
