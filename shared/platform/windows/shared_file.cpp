#include "shared/platform/shared_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "shared/platform/windows/handle.hpp"
#include "shared/platform/windows/owner_only.hpp"
// This needs windows.h before it.
#include <winioctl.h>

namespace stint {
namespace {

// A file up to this size gets all of its disk space at once, which costs no writing.
constexpr std::uint64_t largest_dense_file = 128 * mib;

BY_HANDLE_FILE_INFORMATION facts_of(std::intptr_t handle) {
  BY_HANDLE_FILE_INFORMATION facts{};
  GetFileInformationByHandle(to_handle(handle), &facts);
  return facts;
}

// Each value of each word has an event of its own, which exists only while somebody sleeps on it. So no event
// is ever reset, and a process that dies leaves nothing behind.
std::wstring event_name(const std::string& file, std::ptrdiff_t offset, std::uint32_t value) {
  const auto name = fmt::format(R"(Local\stint-{}-{:x}-{:x})", file, offset, value);
  return {name.begin(), name.end()};
}

File create_shared_file(const Path& path) {
  HANDLE file = CreateFileW(long_path(path).c_str(), GENERIC_READ | GENERIC_WRITE, share_everything,
                            owner_only(), CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) fail_on_file("create", path);
  return {path, from_handle(file)};
}

}  // namespace

std::uint64_t address_space_limit() { return ~std::uint64_t{0}; }
std::uint64_t file_size_limit() { return ~std::uint64_t{0}; }

SharedFile::SharedFile(const Path& path, std::uint64_t bytes) : file_(create_shared_file(path)) {
  // Where this fails, as on FAT, the file takes all of its space.
  DWORD ignored = 0;
  if (bytes > largest_dense_file)
    DeviceIoControl(to_handle(file_.handle()), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &ignored, nullptr);
  map(bytes);
}

SharedFile::SharedFile(const Path& path)
    : file_(path, from_handle(open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING,
                                          FILE_FLAG_OPEN_REPARSE_POINT)
                                  .release())) {
  map(file_.size());
}

// Mapping more than a file holds makes it that large.
void SharedFile::map(std::uint64_t bytes) {
  const OwnedHandle mapping(CreateFileMappingW(to_handle(file_.handle()), nullptr, PAGE_READWRITE,
                                               static_cast<DWORD>(bytes >> 32), static_cast<DWORD>(bytes),
                                               nullptr));
  void* address = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, bytes) : nullptr;
  if (address == nullptr) fail_on_file("map", path());
  bytes_ = {static_cast<std::byte*>(address), bytes};
  const auto facts = facts_of(file_.handle());
  identity_ =
      fmt::format("{:x}-{:x}{:08x}", facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow);
}

SharedFile::~SharedFile() { UnmapViewOfFile(bytes_.data()); }

// A sparse file gets space only where it is written, so this writes back what is there.
void SharedFile::reserve(std::uint64_t offset, std::uint64_t bytes) {
  if ((facts_of(file_.handle()).dwFileAttributes & FILE_ATTRIBUTE_SPARSE_FILE) == 0) return;
  std::vector<std::byte> room(std::min(bytes, mib));
  for (std::uint64_t done = 0; done < bytes; done += room.size()) {
    room.resize(std::min<std::uint64_t>(room.size(), bytes - done));
    if (!file_.read(offset + done, room)) fail_on_file("read", path(), ERROR_HANDLE_EOF);
    file_.write(offset + done, room);
  }
}

void SharedFile::populate(std::uint64_t offset, std::uint64_t bytes) {
  prefault(bytes_.subspan(offset, bytes), true);
}

// The event is made before the word is read, and a waker changes the word before it looks for the event. So
// either this sees the new value, or the waker finds the event.
void SharedFile::sleep_on(std::atomic<std::uint32_t>& word, std::uint32_t value, Seconds timeout) const {
  const auto name = event_name(identity_, reinterpret_cast<std::byte*>(&word) - bytes_.data(), value);
  const OwnedHandle event(CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
  if (word != value) return;
  if (!event || WaitForSingleObject(event.get(), milliseconds_for(timeout)) == WAIT_FAILED) Sleep(1);
}

void SharedFile::wake_all(std::atomic<std::uint32_t>& word, std::uint32_t old_value) const {
  const auto name = event_name(identity_, reinterpret_cast<std::byte*>(&word) - bytes_.data(), old_value);
  if (const OwnedHandle event{OpenEventW(EVENT_MODIFY_STATE, FALSE, name.c_str())}) SetEvent(event.get());
}

}  // namespace stint
