#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "shared/platform/process.hpp"
#include "shared/platform/windows/handle.hpp"

namespace stint {
namespace {

HANDLE parent_stop_event = nullptr;

// A closing console ends its processes one at a time, and may begin with the child. The child passes the news
// on and stays for as long as it may, so that its parent can take a last checkpoint.
BOOL WINAPI leave_stopping_to_parent(DWORD event) {
  if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) return TRUE;
  SetEvent(parent_stop_event);
  Sleep(INFINITE);
  return TRUE;
}

std::intptr_t private_copy(DWORD standard_handle) {
  HANDLE copy = INVALID_HANDLE_VALUE;
  DuplicateHandle(GetCurrentProcess(), GetStdHandle(standard_handle), GetCurrentProcess(), &copy, 0, FALSE,
                  DUPLICATE_SAME_ACCESS);
  return from_handle(copy);
}

// The parent's job object ends this process as well, unless something else holds that open.
void end_with_parent(DWORD parent_id) {
  HANDLE parent = OpenProcess(SYNCHRONIZE, FALSE, parent_id);
  if (parent == nullptr) {
    if (GetLastError() == ERROR_INVALID_PARAMETER) exit_at_once(EXIT_FAILURE);  // it has gone already
    return;
  }
  std::thread([parent] {
    WaitForSingleObject(parent, INFINITE);
    TerminateProcess(GetCurrentProcess(), killed_status);
  }).detach();
}

}  // namespace

Path program_beside_this_one(std::string_view name) {
  std::wstring own = host_program().native();
  own.resize(own.find_last_of(L"\\/") + 1);
  return own + to_path(name).native() + L".exe";
}

std::string machine_name() { return environment_variable("COMPUTERNAME"); }

ParentPipes::ParentPipes(int parent_id)
    : in_(private_copy(STD_INPUT_HANDLE)), out_(private_copy(STD_OUTPUT_HANDLE)) {
  end_with_parent(static_cast<DWORD>(parent_id));
  parent_stop_event = open_stop_event(static_cast<DWORD>(parent_id));
  SetConsoleCtrlHandler(leave_stopping_to_parent, TRUE);
  SetProcessShutdownParameters(0x100, SHUTDOWN_NORETRY);  // among the last to be ended
  SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
    TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
  });

  // In a console program the C runtime moves the standard handles along with its descriptors.
  const int nothing = _wopen(L"NUL", _O_RDWR);
  _dup2(nothing, 0);
  if (_dup2(2, 1) != 0) _dup2(nothing, 1);
  _close(nothing);
}

std::string ParentPipes::read() const {
  std::array<char, 16 * kib> piece{};
  DWORD bytes = 0;
  if (!ReadFile(to_handle(in_), piece.data(), static_cast<DWORD>(piece.size()), &bytes, nullptr)) return {};
  return {piece.data(), bytes};
}

void ParentPipes::write(std::string_view bytes) const {
  if (!write_to(to_handle(out_), bytes)) exit_at_once(EXIT_FAILURE);
}

void exit_at_once(int status) {
  std::fflush(stdout);
  std::fflush(stderr);
  // ExitProcess would call into every library on the way out.
  TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

}  // namespace stint
