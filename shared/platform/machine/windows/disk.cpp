#include "shared/platform/machine/disk.hpp"

#include <limits>

#include "shared/platform/files.hpp"
#include "shared/platform/windows/handle.hpp"
#include "shared/platform/windows_path.hpp"

namespace stint {
namespace {

std::uint64_t joined_halves(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

}  // namespace

std::vector<FolderEntry> folder_entries(const Path& folder) {
  // Windows counts in steps of 100 ns from 1601.
  constexpr double seconds_before_1970 = 11'644'473'600;
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(windows_path::join(long_path(folder).native(), L"*").c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) return entries;
  do {
    const std::wstring_view name = found.cFileName;
    // Other reparse points, such as those in a OneDrive folder, are plain files and folders to a program.
    const bool is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                         IsReparseTagNameSurrogate(found.dwReserved0);
    if (name == L"." || name == L".." || is_link) continue;
    const auto steps =
        joined_halves(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime);
    entries.push_back({Path(name), (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0,
                       joined_halves(found.nFileSizeHigh, found.nFileSizeLow),
                       static_cast<double>(steps) / 1e7 - seconds_before_1970});
  } while (FindNextFileW(search, &found) != 0);
  FindClose(search);
  return entries;
}

std::uint64_t disk_bytes(const Path& path) {
  if (!is_folder(path)) {
    // This also leaves out the holes of a sparse file.
    DWORD high = 0;
    SetLastError(NO_ERROR);
    const DWORD low = GetCompressedFileSizeW(long_path(path).c_str(), &high);
    return low == INVALID_FILE_SIZE && GetLastError() != NO_ERROR ? 0 : joined_halves(high, low);
  }
  std::uint64_t bytes = 0;
  for (const auto& entry : folder_entries(path)) bytes += disk_bytes(path / entry.name);
  return bytes;
}

std::uint64_t free_disk_bytes(const Path& folder) {
  ULARGE_INTEGER bytes{};
  // The name of a network share must end with a backslash here.
  std::wstring name = long_path(folder).native();
  if (!name.ends_with(L'\\')) name += L'\\';
  return GetDiskFreeSpaceExW(name.c_str(), &bytes, nullptr, nullptr)
             ? bytes.QuadPart
             : std::numeric_limits<std::uint64_t>::max();
}

}  // namespace stint
