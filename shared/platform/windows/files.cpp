#include <algorithm>
#include <array>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/windows/handle.hpp"
#include "shared/platform/windows/owner_only.hpp"
#include "shared/platform/windows_path.hpp"

namespace stint {
namespace {

// Network drives refuse much larger reads and writes.
constexpr std::size_t largest_transfer = 16 * mib;

// Windows also denies access to a file that is to be replaced while open, and to a folder with one in it.
bool means_held(DWORD cause) {
  return cause == ERROR_SHARING_VIOLATION || cause == ERROR_ACCESS_DENIED || cause == ERROR_LOCK_VIOLATION ||
         cause == ERROR_USER_MAPPED_FILE;
}

// Virus scanners and indexers hold a fresh file for a moment. Returns the last error, after two seconds at
// most.
template <typename Call>
DWORD patiently(Call call) {
  for (DWORD pause_ms = 1;; pause_ms *= 2) {
    if (call()) return ERROR_SUCCESS;
    const DWORD cause = GetLastError();
    if (!means_held(cause) || pause_ms > 1024) return cause;
    Sleep(pause_ms);
  }
}

OVERLAPPED file_position(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

DWORD set_file_size(HANDLE handle, std::uint64_t bytes) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
  return patiently([&] { return SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end); });
}

DWORD move_path(const Path& from, const Path& to) {
  const Path source = long_path(from);
  const Path target = long_path(to);
  const DWORD flags = MOVEFILE_WRITE_THROUGH | (is_folder(from) ? 0 : MOVEFILE_REPLACE_EXISTING);
  return patiently([&] { return MoveFileExW(source.c_str(), target.c_str(), flags); });
}

}  // namespace

OwnedHandle open_handle(const Path& path, DWORD access, DWORD disposition, DWORD flags, DWORD sharing) {
  const Path name = long_path(path);
  HANDLE handle = nullptr;
  const DWORD cause = patiently([&] {
    handle = CreateFileW(name.c_str(), access, sharing, nullptr, disposition, flags, nullptr);
    return handle != INVALID_HANDLE_VALUE;
  });
  if (cause == ERROR_SHARING_VIOLATION && sharing != share_everything) {
    refuse(
        "Another program has {} open for writing, so it could change during the run.\n"
        "Close it there, and try again.",
        to_text(path));
  }
  if (cause != ERROR_SUCCESS) fail_on_file("open", path, cause);
  return OwnedHandle(handle);
}

File::File(const Path& path, Mode mode) : path_(path) {
  if (mode == Mode::create_private) {
    HANDLE made = CreateFileW(long_path(path).c_str(), GENERIC_READ | GENERIC_WRITE, share_everything,
                              owner_only(), CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (made == INVALID_HANDLE_VALUE) fail_on_file("create", path);
    handle_ = from_handle(made);
    return;
  }
  const DWORD sharing = mode == Mode::hold ? FILE_SHARE_READ | FILE_SHARE_DELETE : share_everything;
  auto handle = mode == Mode::update
                    ? open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL)
                    : open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, sharing);
  handle_ = from_handle(handle.release());
}

File::~File() {
  if (handle_ != -1) CloseHandle(to_handle(handle_));
}

std::uint64_t File::size() const {
  LARGE_INTEGER bytes{};
  if (!GetFileSizeEx(to_handle(handle_), &bytes)) fail_on_file("read", path_);
  return static_cast<std::uint64_t>(bytes.QuadPart);
}

std::size_t File::read_some(std::uint64_t offset, std::span<std::byte> to) const {
  auto position = file_position(offset);
  DWORD bytes = 0;
  const auto wanted = static_cast<DWORD>(std::min(to.size(), largest_transfer));
  if (!ReadFile(to_handle(handle_), to.data(), wanted, &bytes, &position) &&
      GetLastError() != ERROR_HANDLE_EOF)
    fail_on_file("read", path_);
  return bytes;
}

std::size_t File::write_some(std::uint64_t offset, std::span<const std::byte> from) {
  auto position = file_position(offset);
  DWORD bytes = 0;
  const auto wanted = static_cast<DWORD>(std::min(from.size(), largest_transfer));
  if (!WriteFile(to_handle(handle_), from.data(), wanted, &bytes, &position)) fail_on_file("write", path_);
  return bytes;
}

// Files are not sparse unless asked to be, so a size is a reservation.
void File::reserve(std::uint64_t bytes) {
  if (size() >= bytes) return;
  const DWORD cause = set_file_size(to_handle(handle_), bytes);
  if (cause != ERROR_SUCCESS) fail_on_file(fmt::format("reserve {} for", size_text(bytes)), path_, cause);
}

void File::truncate(std::uint64_t bytes) {
  if (size() == bytes) return;
  const DWORD cause = set_file_size(to_handle(handle_), bytes);
  if (cause != ERROR_SUCCESS) fail_on_file("resize", path_, cause);
}

void File::flush() {
  if (FlushFileBuffers(to_handle(handle_))) return;
  if (GetLastError() != ERROR_ACCESS_DENIED) fail_on_file("flush", path_);
  // Flushing takes write access, which Mode::read does not have.
  const auto writable = open_handle(path_, GENERIC_WRITE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
  if (!FlushFileBuffers(writable.get())) fail_on_file("flush", path_);
}

// Windows has no call that starts the writing and does not wait for it. Its own writer begins within seconds.
void File::start_writing_back(std::uint64_t /*offset*/, std::uint64_t /*bytes*/) const {}

// FlushFileBuffers is not promised to write what went through a mapping. All views of a file share their
// pages, and closing a view leaves its changed ones marked, so a fresh view here can flush them. The writer
// then pays nothing for the many checkpoints that are never flushed.
void File::flush_mapped() {
  const auto bytes = size();
  OwnedHandle mapping(CreateFileMappingW(to_handle(handle_), nullptr, PAGE_READWRITE, 0, 0, nullptr));
  if (!mapping && bytes > 0) fail_on_file("flush", path_);
  // A view costs the system memory in proportion to its size.
  for (std::uint64_t offset = 0; offset < bytes; offset += gib) {
    const auto at = file_position(offset);
    void* view =
        MapViewOfFile(mapping.get(), FILE_MAP_WRITE, at.OffsetHigh, at.Offset, std::min(gib, bytes - offset));
    if (view == nullptr) fail_on_file("flush", path_);
    // It reports a lock violation while the system is writing the same pages.
    const DWORD cause = patiently([&] { return FlushViewOfFile(view, 0); });
    UnmapViewOfFile(view);
    if (cause != ERROR_SUCCESS) fail_on_file("flush", path_, cause);
  }
  mapping.reset();
  flush();
}

PathKind path_kind(const Path& path) {
  const Path name = long_path(path);
  if (windows_path::is_device(name.native())) return PathKind::pipe_or_device;
  // GetFileAttributesW follows no link, and may fail on the root of a share.
  if (windows_path::is_root(name.native()))
    return open_for_asking(name) ? PathKind::folder : PathKind::missing;
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return PathKind::missing;
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && !open_for_asking(name)) return PathKind::missing;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? PathKind::folder : PathKind::file;
}

bool is_same_file(const Path& a, const Path& b) {
  const auto first = open_for_asking(a);
  const auto second = open_for_asking(b);
  if (!first || !second) return false;
  const auto identity = [](HANDLE handle) {
    BY_HANDLE_FILE_INFORMATION file{};
    GetFileInformationByHandle(handle, &file);
    return std::array{file.nFileIndexHigh, file.nFileIndexLow, file.dwVolumeSerialNumber};
  };
  const auto known = identity(first.get());
  // Some network file systems number every file 0.
  return known[0] == 0 && known[1] == 0 ? real_path(a) == real_path(b) : known == identity(second.get());
}

bool make_new_folder(const Path& folder, Privacy privacy) {
  auto* rights = privacy == Privacy::private_to_user ? owner_only() : nullptr;
  if (CreateDirectoryW(long_path(folder).c_str(), rights)) return true;
  const DWORD cause = GetLastError();
  if (cause != ERROR_ALREADY_EXISTS) fail_on_file("make the folder", folder, cause);
  return false;
}

void flush_folder(const Path& folder) {
  const Path name = long_path(folder);
  DWORD cause = ERROR_SUCCESS;
  // Flushing takes either right. In the root of the system's drive, a plain user has only the second.
  for (const DWORD access : std::array<DWORD, 2>{FILE_ADD_FILE, FILE_ADD_SUBDIRECTORY}) {
    HANDLE handle = CreateFileW(name.c_str(), access, share_everything, nullptr, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    const auto opened = own_if_valid(handle);
    if (opened && FlushFileBuffers(handle)) return;
    cause = GetLastError();
  }
  // These mean that this user cannot flush the folder, or that the file system, a network share for one, has
  // nothing to flush for it.
  constexpr std::array<DWORD, 5> not_offered{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION,
                                             ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED,
                                             ERROR_INVALID_PARAMETER};
  if (std::ranges::count(not_offered, cause) == 0) fail_on_file("flush", folder, cause);
}

void rename_path(const Path& from, const Path& to) {
  const DWORD cause = move_path(from, to);
  if (cause != ERROR_SUCCESS) fail_on_file(fmt::format("rename {} to", to_text(from)), to, cause);
}

bool try_rename_path(const Path& from, const Path& to) {
  const DWORD cause = move_path(from, to);
  if (cause != ERROR_SUCCESS && !means_held(cause))
    fail_on_file(fmt::format("rename {} to", to_text(from)), to, cause);
  return cause == ERROR_SUCCESS;
}

void remove_file(const Path& path) {
  const Path name = long_path(path);
  const DWORD cause = patiently([&] { return DeleteFileW(name.c_str()); });
  if (cause != ERROR_SUCCESS && cause != ERROR_FILE_NOT_FOUND && cause != ERROR_PATH_NOT_FOUND) {
    fail_on_file("delete", path, cause);
  }
}

bool try_remove_file(const Path& path) {
  return DeleteFileW(long_path(path).c_str()) != 0 || !path_exists(path);
}

void remove_folder_if_empty(const Path& folder) {
  // RemoveDirectoryW would remove a link to a folder, whatever that holds.
  if (list_folder(folder).empty()) RemoveDirectoryW(long_path(folder).c_str());
}

void remove_tree(const Path& path) {
  const Path name = long_path(path);
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    remove_file(path);
    return;
  }
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) {
    for (const auto& entry : list_folder(path)) remove_tree(path / entry);
  }
  const DWORD cause = patiently([&] { return RemoveDirectoryW(name.c_str()); });
  if (cause != ERROR_SUCCESS) fail_on_file("delete", path, cause);
}

std::string file_stamp(const Path& path) {
  const auto handle = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  BY_HANDLE_FILE_INFORMATION file{};
  FILE_BASIC_INFO times{};
  if (!GetFileInformationByHandle(handle.get(), &file) ||
      !GetFileInformationByHandleEx(handle.get(), FileBasicInfo, &times, sizeof times)) {
    fail_on_file("read", path);
  }
  return fmt::format("{:x}:{:x}{:08x} {:x}{:08x} {} {}", file.dwVolumeSerialNumber, file.nFileIndexHigh,
                     file.nFileIndexLow, file.nFileSizeHigh, file.nFileSizeLow, times.LastWriteTime.QuadPart,
                     times.ChangeTime.QuadPart);
}

bool stamps_show_mapped_writes() { return false; }

std::vector<Path> list_folder(const Path& folder) {
  std::vector<Path> names;
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(windows_path::join(long_path(folder).native(), L"*").c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  do {
    const std::wstring_view name = entry.cFileName;
    if (name != L"." && name != L"..") names.emplace_back(name);
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
  return names;
}

void prefault(std::span<const std::byte> mapped, bool /*for_writing*/) {
  if (mapped.empty()) return;
  WIN32_MEMORY_RANGE_ENTRY range{const_cast<std::byte*>(mapped.data()), mapped.size()};
  PrefetchVirtualMemory(GetCurrentProcess(), 1, &range, 0);
}

}  // namespace stint
