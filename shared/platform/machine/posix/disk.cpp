#include "shared/platform/machine/disk.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <limits>

#include "shared/platform/files.hpp"

namespace stint {

std::vector<FolderEntry> folder_entries(const Path& folder) {
  std::vector<FolderEntry> entries;
  for (auto& name : list_folder(folder)) {
    struct stat status {};
    if (::stat((folder / name).c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) continue;
    entries.push_back(
        {std::move(name), S_ISDIR(status.st_mode), static_cast<std::uint64_t>(status.st_size),
         static_cast<double>(status.st_mtim.tv_sec) + static_cast<double>(status.st_mtim.tv_nsec) / 1e9});
  }
  return entries;
}

std::uint64_t disk_bytes(const Path& path) {
  constexpr std::uint64_t stat_block_bytes = 512;
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  if (!S_ISDIR(status.st_mode)) return stat_block_bytes * static_cast<std::uint64_t>(status.st_blocks);
  std::uint64_t bytes = 0;
  for (const auto& entry : folder_entries(path)) bytes += disk_bytes(path / entry.name);
  return bytes;
}

std::uint64_t free_disk_bytes(const Path& folder) {
  struct statvfs status {};
  // Some file systems report that they have no blocks at all.
  if (::statvfs(folder.c_str(), &status) != 0 || status.f_blocks == 0)
    return std::numeric_limits<std::uint64_t>::max();
  return std::uint64_t{status.f_bavail} * status.f_frsize;
}

}  // namespace stint
