#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/posix/descriptor.hpp"

namespace stint {
namespace {

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

}  // namespace

void fail_on_file(std::string_view action, const Path& path, int cause) {
  const bool full = cause == ENOSPC || cause == EDQUOT;
  fail(ExitCode::storage, "Cannot {} {}: {}.{}", action, to_text(path),
       std::generic_category().message(cause),
       full ? "\nThe disk is full. Make room on it, and try again." : "");
}

File open_file(const Path& path, int flags, mode_t rights) {
  const int descriptor = uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, rights); });
  if (descriptor == -1) fail_on_file((flags & O_EXCL) != 0 ? "create" : "open", path);
  return {path, descriptor};
}

File::File(const Path& path, Mode mode)
    : File(mode == Mode::create_private
               ? open_file(path, O_RDWR | O_CREAT | O_EXCL)
               : open_file(path, mode == Mode::update ? O_RDWR | O_CREAT : O_RDONLY, 0666)) {}

File::~File() {
  if (handle_ != -1) ::close(descriptor_of(*this));
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_of(*this), &status) != 0) fail_on_file("read", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::read_some(std::uint64_t offset, std::span<std::byte> to) const {
  const auto bytes = uninterrupted(
      [&] { return ::pread(descriptor_of(*this), to.data(), to.size(), static_cast<off_t>(offset)); });
  if (bytes < 0) fail_on_file("read", path_);
  return static_cast<std::size_t>(bytes);
}

std::size_t File::write_some(std::uint64_t offset, std::span<const std::byte> from) {
  const auto bytes = uninterrupted(
      [&] { return ::pwrite(descriptor_of(*this), from.data(), from.size(), static_cast<off_t>(offset)); });
  if (bytes < 0) fail_on_file("write", path_);
  return static_cast<std::size_t>(bytes);
}

void File::reserve(std::uint64_t bytes) {
  if (bytes == 0) return;
  const auto length = static_cast<off_t>(bytes);
  if (uninterrupted([&] { return ::fallocate(descriptor_of(*this), 0, 0, length); }) == 0) return;
  // Where the file system cannot allocate (NFS 3), the C library writes to every block.
  const int cause = errno == EOPNOTSUPP ? ::posix_fallocate(descriptor_of(*this), 0, length) : errno;
  if (cause != 0) fail_on_file(fmt::format("reserve {} for", size_text(bytes)), path_, cause);
}

void File::truncate(std::uint64_t bytes) {
  if (uninterrupted([&] { return ::ftruncate(descriptor_of(*this), static_cast<off_t>(bytes)); }) != 0) {
    fail_on_file("resize", path_);
  }
}

void File::flush() {
  if (uninterrupted([&] { return ::fdatasync(descriptor_of(*this)); }) != 0) fail_on_file("flush", path_);
}

// Mappings and write() share one cache of pages.
void File::flush_mapped() { flush(); }

void File::start_writing_back(std::uint64_t offset, std::uint64_t bytes) const {
  ::sync_file_range(descriptor_of(*this), static_cast<off_t>(offset), static_cast<off_t>(bytes),
                    SYNC_FILE_RANGE_WRITE);
}

PathKind path_kind(const Path& path) {
  struct stat status {};
  if (::stat(path.empty() ? "." : path.c_str(), &status) != 0) return PathKind::missing;
  if (S_ISDIR(status.st_mode)) return PathKind::folder;
  return S_ISREG(status.st_mode) ? PathKind::file : PathKind::pipe_or_device;
}

bool is_same_file(const Path& a, const Path& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

bool make_new_folder(const Path& folder, Privacy privacy) {
  if (::mkdir(folder.c_str(), privacy == Privacy::usual ? 0777 : 0700) == 0) return true;
  if (errno != EEXIST) fail_on_file("make the folder", folder);
  return false;
}

void flush_folder(const Path& folder) {
  const File opened = open_file(folder.empty() ? "." : folder, O_RDONLY | O_DIRECTORY);
  // EINVAL: the file system has nothing to flush for a folder.
  if (uninterrupted([&] { return ::fsync(descriptor_of(opened)); }) != 0 && errno != EINVAL)
    fail_on_file("flush", folder);
}

void rename_path(const Path& from, const Path& to) {
  if (!try_rename_path(from, to)) fail_on_file(fmt::format("rename {} to", to_text(from)), to, EBUSY);
}

bool try_rename_path(const Path& from, const Path& to) {
  if (::rename(from.c_str(), to.c_str()) == 0) return true;
  const int cause = errno;
  if (cause != EBUSY) fail_on_file(fmt::format("rename {} to", to_text(from)), to, cause);
  return false;
}

void remove_file(const Path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_on_file("delete", path);
}

bool try_remove_file(const Path& path) { return ::unlink(path.c_str()) == 0 || errno == ENOENT; }

void remove_folder_if_empty(const Path& folder) { ::rmdir(folder.c_str()); }

void remove_tree(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) fail_on_file("delete", path, error.value());
}

std::string file_stamp(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) fail_on_file("read", path);
  return fmt::format("{}:{} {} {}.{:09} {}.{:09}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

bool stamps_show_mapped_writes() { return true; }

std::vector<Path> list_folder(const Path& folder) {
  std::vector<Path> names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing))
    names.push_back(entry.path().filename());
  return names;
}

void prefault(std::span<const std::byte> mapped, bool for_writing) {
  if (mapped.empty()) return;
  const auto into_page = reinterpret_cast<std::uintptr_t>(mapped.data()) % ::sysconf(_SC_PAGESIZE);
  ::madvise(const_cast<std::byte*>(mapped.data() - into_page), mapped.size() + into_page,
            for_writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

}  // namespace stint
