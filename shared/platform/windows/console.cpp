#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <thread>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/windows/handle.hpp"

namespace stint {
namespace {

UINT found_code_page = 0;
std::atomic<bool> are_signals_left = false;
std::atomic<bool> has_user_asked_to_stop = false;
std::atomic<Clock::time_point> untaken_ctrl_c;

HANDLE own_stop_event() {
  static HANDLE event = open_stop_event(GetCurrentProcessId());
  return event;
}

// Windows ends the process as soon as the caller returns, so this function keeps it waiting.
void stop_and_hold_windows_up() {
  SetEvent(own_stop_event());
  Sleep(INFINITE);
}

BOOL WINAPI on_console_event(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) stop_and_hold_windows_up();
  if (are_signals_left) {
    untaken_ctrl_c = Clock::now();
  } else {
    has_user_asked_to_stop = true;
    SetEvent(own_stop_event());
  }
  return TRUE;
}

LRESULT CALLBACK on_window_message(HWND window, UINT message, WPARAM first, LPARAM second) {
  if (message == WM_ENDSESSION && first != 0) stop_and_hold_windows_up();
  if (message != WM_CLOSE) return DefWindowProcW(window, message, first, second);
  has_user_asked_to_stop = true;  // This is taskkill without /f.
  SetEvent(own_stop_event());
  return 0;
}

// A process that has loaded user32.dll gets no console event for logging off or shutting down. Only a
// top-level window hears of them, so this keeps a hidden one.
void listen_for_session_end() {
  WNDCLASSW kind{};
  kind.lpfnWndProc = on_window_message;
  kind.hInstance = GetModuleHandleW(nullptr);
  kind.lpszClassName = L"Stint";
  RegisterClassW(&kind);
  CreateWindowExW(0, kind.lpszClassName, L"Stint", WS_OVERLAPPED, 0, 0, 0, 0, nullptr, nullptr,
                  kind.hInstance, nullptr);
  for (MSG message{}; GetMessageW(&message, nullptr, 0, 0) > 0;) DispatchMessageW(&message);
}

std::optional<DWORD> console_mode(DWORD standard_handle) {
  DWORD mode = 0;
  if (!GetConsoleMode(GetStdHandle(standard_handle), &mode)) return std::nullopt;
  return mode;
}

// A user's program may share the console, which then does not have the code page of Stint's text.
bool write_text(DWORD standard_handle, std::string_view bytes) {
  if (!console_mode(standard_handle) || GetConsoleOutputCP() == CP_UTF8)
    return write_to(GetStdHandle(standard_handle), bytes);
  std::wstring text(bytes.size(), L'\0');
  const auto size = static_cast<int>(bytes.size());
  const auto letters =
      static_cast<DWORD>(MultiByteToWideChar(CP_UTF8, 0, bytes.data(), size, text.data(), size));
  DWORD written = 0;
  return WriteConsoleW(GetStdHandle(standard_handle), text.data(), letters, &written, nullptr) != 0;
}

}  // namespace

void prepare_console() {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  found_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  for (const DWORD output : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (const auto mode = console_mode(output)) {
      SetConsoleMode(GetStdHandle(output), *mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
  }
}

void restore_console() { SetConsoleOutputCP(found_code_page); }

void catch_stop_signals() {
  [[maybe_unused]] static const bool once = [] {
    own_stop_event();
    SetConsoleCtrlHandler(on_console_event, TRUE);
    // This process is among the first to be told of a shutdown, while its children still live.
    SetProcessShutdownParameters(0x3FF, 0);
    std::thread(listen_for_session_end).detach();
    return true;
  }();
}

bool stop_signalled() { return WaitForSingleObject(own_stop_event(), 0) == WAIT_OBJECT_0; }

// A shutdown may reach a console program as the closing of its window, so that counts too.
bool is_stop_from_system() { return stop_signalled() && !has_user_asked_to_stop; }

void leave_signals_to_program() { are_signals_left = true; }

std::optional<StopSignal> take_signal() {
  const auto time = untaken_ctrl_c.exchange({});
  if (time == Clock::time_point()) return std::nullopt;
  return StopSignal{CTRL_C_EVENT, true, time};
}

bool is_terminal_at_prompt() {
  return (console_mode(STD_INPUT_HANDLE).value_or(ENABLE_LINE_INPUT) & ENABLE_LINE_INPUT) == 0;
}

std::optional<Terminal> error_terminal() {
  const auto mode = console_mode(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!mode || !GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen)) return std::nullopt;
  return Terminal{.columns = screen.srWindow.Right - screen.srWindow.Left + 1,
                  .escapes = (*mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0};
}

bool write_output(std::string_view bytes) { return write_text(STD_OUTPUT_HANDLE, bytes); }
bool write_error(std::string_view bytes) { return write_text(STD_ERROR_HANDLE, bytes); }

std::optional<std::string> way_to_empty_line() {
  HANDLE error = GetStdHandle(STD_ERROR_HANDLE);
  if (CONSOLE_SCREEN_BUFFER_INFO screen{}; GetConsoleScreenBufferInfo(error, &screen)) {
    // The spaces wipe a progress bar that ended with a return.
    const auto columns = static_cast<std::size_t>(std::max(1, screen.dwSize.X - 1));
    return screen.dwCursorPosition.X != 0 ? "\n" : std::string(columns, ' ') + '\r';
  }
  LARGE_INTEGER size{};
  if (GetFileType(error) != FILE_TYPE_DISK || !GetFileSizeEx(error, &size)) return std::nullopt;
  if (size.QuadPart == 0) return "";
  // The file is most often open for writing alone.
  const auto file = own_if_valid(
      ReOpenFile(error, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0));
  size.QuadPart -= 1;
  OVERLAPPED place{};
  place.Offset = size.LowPart;
  place.OffsetHigh = static_cast<DWORD>(size.HighPart);
  char last = '\n';
  DWORD bytes = 0;
  return file && ReadFile(file.get(), &last, 1, &bytes, &place) && last != '\n' ? "\n" : "";
}

OutputLedToError::OutputLedToError()
    : original_(reinterpret_cast<std::intptr_t>(GetStdHandle(STD_OUTPUT_HANDLE))) {
  SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
}

OutputLedToError::~OutputLedToError() {
  SetStdHandle(STD_OUTPUT_HANDLE, reinterpret_cast<HANDLE>(original_));
}

bool console_closes_on_exit() {
  std::array<DWORD, 2> processes{};
  return console_mode(STD_INPUT_HANDLE) && console_mode(STD_ERROR_HANDLE) &&
         GetConsoleProcessList(processes.data(), static_cast<DWORD>(processes.size())) == 1;
}

void wait_for_enter() {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  FlushConsoleInputBuffer(input);  // keys pressed during the run must not close the window
  std::array<wchar_t, 256> line{};
  DWORD length = 0;
  ReadConsoleW(input, line.data(), static_cast<DWORD>(line.size()), &length, nullptr);
}

StreamPlaces stream_places() {
  const auto place_of = [](DWORD stream) -> std::int64_t {
    HANDLE handle = GetStdHandle(stream);
    LARGE_INTEGER place{};
    const bool has_one =
        GetFileType(handle) == FILE_TYPE_DISK && SetFilePointerEx(handle, place, &place, FILE_CURRENT) != 0;
    return has_one ? place.QuadPart : -1;
  };
  return {place_of(STD_INPUT_HANDLE), place_of(STD_OUTPUT_HANDLE)};
}

bool rewind_streams(const StreamPlaces& places) {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  const bool is_log = GetFileType(output) == FILE_TYPE_CHAR || output == GetStdHandle(STD_ERROR_HANDLE);
  if (!is_log && (places.output < 0 || stream_places().output != places.output)) return false;
  if (GetFileType(input) == FILE_TYPE_CHAR) return true;
  LARGE_INTEGER place{};
  place.QuadPart = places.input;
  return places.input >= 0 && SetFilePointerEx(input, place, nullptr, FILE_BEGIN) != 0;
}

InputKind standard_input_kind() {
  if (console_mode(STD_INPUT_HANDLE)) return InputKind::terminal;
  return GetFileType(GetStdHandle(STD_INPUT_HANDLE)) == FILE_TYPE_PIPE ? InputKind::pipe : InputKind::file;
}

std::size_t read_standard_input(std::span<std::byte> to) {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  const auto wanted = static_cast<DWORD>(std::min<std::size_t>(to.size(), mib));
  for (;;) {
    DWORD bytes = 0;
    SetLastError(ERROR_SUCCESS);
    const bool worked = ReadFile(input, to.data(), wanted, &bytes, nullptr) != 0;
    const DWORD cause = GetLastError();
    if (bytes > 0) return bytes;
    // Ctrl-C at a console and an empty write to a pipe both read as no bytes, and neither is the end.
    if (cause == ERROR_OPERATION_ABORTED) continue;
    if (worked && wanted > 0 && PeekNamedPipe(input, nullptr, 0, nullptr, nullptr, nullptr)) continue;
    if (worked || cause == ERROR_BROKEN_PIPE || cause == ERROR_HANDLE_EOF) return 0;
    refuse("Cannot read standard input: {}.", windows_error_text(cause));
  }
}

}  // namespace stint
