#pragma once

#include <windows.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "shared/base/units.hpp"

// These declarations wrap Windows' handles and errors. Only the files in this folder include them.
namespace stint {

inline HANDLE to_handle(std::intptr_t number) { return reinterpret_cast<HANDLE>(number); }
inline std::intptr_t from_handle(HANDLE handle) { return reinterpret_cast<std::intptr_t>(handle); }

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;
inline OwnedHandle own_if_valid(HANDLE handle) {
  return OwnedHandle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
// The exit status of a process that Stint kills.
constexpr UINT killed_status = 137;

// For a wait. It is rounded up, so that a short wait does not spin.
DWORD milliseconds_for(Seconds timeout);

// The system's own words, in UTF-8 and without a full stop.
std::string windows_error_text(DWORD code);
// What has happened to a process whose exit status is that of an exception.
std::string crash_text(DWORD status);
[[noreturn]] void fail_on_file(std::string_view action, const Path& path, DWORD cause = GetLastError());

// Returns the text that `call` puts into a buffer, or an empty string if `call` fails.
template <typename Call>
std::wstring text_from_windows(Call call) {
  // Each returns the length if the text fits, and otherwise the room that it needs.
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const DWORD length = call(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = length < text.size();
    text.resize(fits ? length : length + 1);
    if (fits) return text;
  }
}

Path system_folder();

// Waits a little for a file that is held, and throws if it cannot be opened.
OwnedHandle open_handle(const Path& path, DWORD access, DWORD disposition, DWORD flags,
                        DWORD sharing = share_everything);
// Writes everything, and returns false where it cannot.
bool write_to(HANDLE handle, std::string_view bytes);

// Opens a handle with no access rights, so that no other program's handle can block it. The handle is empty
// if there is no such path.
OwnedHandle open_for_asking(const Path& path);

// The event that asks a process to stop. It has a name so that the process's children can set it too.
HANDLE open_stop_event(DWORD process_id);

}  // namespace stint
