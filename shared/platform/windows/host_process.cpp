#include "shared/platform/host_process.hpp"

#include "shared/platform/windows/handle.hpp"

namespace stint {

std::uint32_t own_process_id() { return GetCurrentProcessId(); }

bool process_exists(std::uint32_t id) {
  const OwnedHandle process(OpenProcess(SYNCHRONIZE, FALSE, id));
  if (!process) return GetLastError() == ERROR_ACCESS_DENIED;
  return WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT;
}

Path host_program() {
  return text_from_windows([](wchar_t* to, DWORD room) { return GetModuleFileNameW(nullptr, to, room); });
}

std::string environment_variable(const char* name) {
  const Path wide = to_path(name);
  return to_text(text_from_windows(
      [&](wchar_t* to, DWORD room) { return GetEnvironmentVariableW(wide.c_str(), to, room); }));
}

bool has_environment_variable(const char* name) {
  return GetEnvironmentVariableW(to_path(name).c_str(), nullptr, 0) > 0;
}

void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

void on_orderly_exit(void (* /*tell*/)(int status)) {}

void write_standard_output(std::string_view text) { write_to(GetStdHandle(STD_OUTPUT_HANDLE), text); }

}  // namespace stint
