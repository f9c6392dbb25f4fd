#pragma once

#include <cstdint>
#include <vector>

#include "shared/base/units.hpp"

// What is on a disk, and how much more fits.
namespace stint {

struct FolderEntry {
  Path name;
  bool is_folder = false;
  std::uint64_t bytes = 0;
  double written = 0;  // Its contents last changed then, as wall_time() counts.
};

// Returns the plain files and the folders in a folder. Links are followed on POSIX, and left out on Windows.
// A folder that cannot be read has none.
std::vector<FolderEntry> folder_entries(const Path& folder);

// Returns how much of the disk a file takes, or a folder with all that is in it. Links are not followed, and
// what cannot be read takes nothing.
std::uint64_t disk_bytes(const Path& path);

// Returns how much this user may still write to the folder's disk. Where the system does not say, that is the
// largest number.
std::uint64_t free_disk_bytes(const Path& folder);

}  // namespace stint
