#include <algorithm>
#include <array>
#include <cmath>

#include "shared/base/error.hpp"

#include "shared/platform/files.hpp"
#include "shared/platform/windows/handle.hpp"

namespace stint {

DWORD milliseconds_for(Seconds timeout) {
  return static_cast<DWORD>(std::ceil(std::clamp<Seconds>(timeout, 0s, 24h) / 1ms));
}

std::string windows_error_text(DWORD code) {
  std::array<wchar_t, 512> buffer{};
  const DWORD length = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
      code, 0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  const std::wstring_view text(buffer.data(), length);
  if (text.empty()) return "Windows error " + std::to_string(code);
  return to_text(Path(text.substr(0, text.find_last_not_of(L". \r\n") + 1)));
}

std::string crash_text(DWORD status) {
  constexpr DWORD dll_not_found = 0xC000'0135;
  if (status == dll_not_found) return "could not load a DLL that it needs";
  return fmt::format("crashed with exception {:#x}", status);
}

void fail_on_file(std::string_view action, const Path& path, DWORD cause) {
  const bool full = cause == ERROR_DISK_FULL || cause == ERROR_HANDLE_DISK_FULL;
  fail(ExitCode::storage, "Cannot {} {}: {}.{}", action, to_text(path), windows_error_text(cause),
       full ? "\nThe disk is full. Make room on it, and try again." : "");
}

Path system_folder() {
  return text_from_windows([](wchar_t* to, DWORD room) { return GetSystemDirectoryW(to, room); });
}

bool write_to(HANDLE handle, std::string_view bytes) {
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto wanted = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), mib));
    if (!WriteFile(handle, bytes.data(), wanted, &written, nullptr)) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

OwnedHandle open_for_asking(const Path& path) {
  HANDLE handle = CreateFileW(long_path(path).c_str(), 0, share_everything, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return own_if_valid(handle);
}

HANDLE open_stop_event(DWORD process_id) {
  return CreateEventW(nullptr, TRUE, FALSE, (L"Local\\stint-stop-" + std::to_wstring(process_id)).c_str());
}

}  // namespace stint
