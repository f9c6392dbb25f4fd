#include "shared/platform/piped_process.hpp"

#include <fmt/format.h>

#include <atomic>
#include <stdexcept>

#include "shared/platform/windows/command_line.hpp"
#include "shared/platform/windows/job_process.hpp"

namespace stint {
namespace {

std::atomic<int> pipes_opened = 0;

// Gives `own_end` one end of a new pipe, and returns the child's. That end must block, which it does in none
// of the asynchronous pipes that Boost makes.
OwnedHandle open_pipe(auto& own_end, DWORD direction, DWORD childs_access) {
  const Path name =
      fmt::format(R"(\\.\pipe\stint-{}-{}-{})", GetCurrentProcessId(), GetTickCount64(), ++pipes_opened);
  constexpr DWORD room = 64 * kib;
  HANDLE pipe =
      CreateNamedPipeW(name.c_str(), direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_REJECT_REMOTE_CLIENTS, 1, room, room, 0, nullptr);
  if (pipe != INVALID_HANDLE_VALUE) {
    own_end.assign(pipe);
    pipe = CreateFileW(name.c_str(), childs_access, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  }
  if (pipe == INVALID_HANDLE_VALUE) throw std::runtime_error(windows_error_text(GetLastError()));
  return OwnedHandle(pipe);
}

}  // namespace

PipedProcess::PipedProcess(const Path& program, const Path& folder, const std::vector<std::string>& variables,
                           boost::asio::writable_pipe& input, boost::asio::readable_pipe& output) {
  // The job object is never closed here. The system closes it when this process ends.
  static HANDLE job = make_job(JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION).release();
  const auto childs_input = open_pipe(input, PIPE_ACCESS_OUTBOUND, GENERIC_READ);
  const auto childs_output = open_pipe(output, PIPE_ACCESS_INBOUND, GENERIC_WRITE | FILE_READ_ATTRIBUTES);
  std::wstring environment;
  for (const auto& entry : variables) environment.append(to_path(entry).native()).push_back(L'\0');
  const auto child =
      start_in_job(job, {.program = program,
                         .command = command_line({to_text(program), std::to_string(GetCurrentProcessId())}),
                         .folder = folder,
                         .environment = std::move(environment),
                         .input = childs_input.get(),
                         .output = childs_output.get()});
  if (!child.process) throw std::runtime_error(windows_error_text(child.error));
  id_ = child.id;
  handle_ = child.process;
}

void PipedProcess::kill() const { TerminateProcess(handle_.get(), killed_status); }

std::optional<std::string> PipedProcess::ending() const {
  const auto status = exit_status_within(handle_.get(), 0s);
  if (!status) return std::nullopt;
  if (*status == killed_status) return "was killed";
  return *status >= 0x8000'0000 ? crash_text(*status) : fmt::format("exited with status {}", *status);
}

}  // namespace stint
