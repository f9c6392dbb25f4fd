#include "shared/platform/captured_output.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "shared/platform/windows/handle.hpp"

namespace stint {
namespace {

// A driver has a C runtime of its own, which noted the number of the standard output handle when it was
// loaded. SetStdHandle would not reach that, so the number itself must come to mean the file. Windows gives
// out the numbers of closed handles before it makes new ones.
bool take_over_standard_output(HANDLE file) {
  constexpr std::size_t most_tries = 1 << 16;
  HANDLE wanted = GetStdHandle(STD_OUTPUT_HANDLE);
  std::fflush(stdout);
  CloseHandle(wanted);
  std::vector<OwnedHandle> others;
  for (HANDLE copy = nullptr; others.size() < most_tries; others.emplace_back(copy)) {
    if (!DuplicateHandle(GetCurrentProcess(), file, GetCurrentProcess(), &copy,
                         FILE_APPEND_DATA | SYNCHRONIZE, FALSE, 0))
      return false;
    if (copy == wanted) return true;
  }
  // This is no Error, since a new worker will have better luck.
  throw std::runtime_error("another thread took the handle of the worker's standard output");
}

}  // namespace

File CapturedOutput::lead_standard_output_into(const Path& file) {
  // An open file keeps its name, and an earlier worker that is still dying may have one.
  static std::atomic<int> count = 0;
  const Path own = Path(file) += fmt::format("-{}-{}", GetCurrentProcessId(), ++count);
  auto handle = open_handle(own, GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
  if (!take_over_standard_output(handle.get())) fail_on_file("lead what the kernels print into", own);
  return {own, from_handle(handle.release())};
}

SilencedErrors::SilencedErrors() : original_(from_handle(GetStdHandle(STD_ERROR_HANDLE))) {
  // A library may go on using this handle, so it is never closed.
  static HANDLE nowhere =
      CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr);
  SetStdHandle(STD_ERROR_HANDLE, nowhere);
}

SilencedErrors::~SilencedErrors() { SetStdHandle(STD_ERROR_HANDLE, reinterpret_cast<HANDLE>(original_)); }

void CapturedOutput::require_room(std::uint64_t /*size*/) const {
  // A driver writes at most its buffer for printf at once, and a write that does not fit is left out whole.
  constexpr std::uint64_t largest_write = 16 * mib;
  ULARGE_INTEGER room{};
  if (GetDiskFreeSpaceExW(long_path(file_.path().parent_path()).c_str(), &room, nullptr, nullptr) &&
      room.QuadPart < largest_write)
    fail_on_file("keep what the kernels print in", file_.path(), ERROR_DISK_FULL);
}

}  // namespace stint
