#include "shared/platform/piped_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "shared/platform/files.hpp"
#include "shared/platform/posix/start_process.hpp"

namespace stint {
namespace {

// Every child would inherit the pipes that Boost makes.
void open_pipe(boost::asio::readable_pipe& reading, boost::asio::writable_pipe& writing) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  reading.assign(ends[0]);
  writing.assign(ends[1]);
}

}  // namespace

PipedProcess::PipedProcess(const Path& program, const Path& folder, const std::vector<std::string>& variables,
                           boost::asio::writable_pipe& input, boost::asio::readable_pipe& output) {
  boost::asio::readable_pipe childs_input(input.get_executor());
  boost::asio::writable_pipe childs_output(output.get_executor());
  open_pipe(childs_input, input);
  open_pipe(output, childs_output);
  id_ = start_process(
      {absolute_path(program), std::to_string(::getpid())}, ProgramSearch::none,
      [&] {
        return ::dup2(childs_input.native_handle(), STDIN_FILENO) != -1 &&
               ::dup2(childs_output.native_handle(), STDOUT_FILENO) != -1 &&
               (folder.empty() || ::chdir(folder.c_str()) == 0);
      },
      variables);
  if (id_ < 0) throw std::system_error(-id_, std::generic_category());
}

void PipedProcess::kill() const { ::kill(id_, SIGKILL); }

std::optional<std::string> PipedProcess::ending() const {
  int status = 0;
  const pid_t reaped = ::waitpid(id_, &status, WNOHANG);
  if (reaped == 0) return std::nullopt;
  if (reaped < 0) return "ended";  // SIGCHLD is ignored, so the system kept no status.
  if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", WTERMSIG(status));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace stint
