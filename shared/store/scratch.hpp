#pragma once

#include <memory>
#include <span>
#include <vector>

#include "shared/store/file_lock.hpp"
#include "shared/store/mapping.hpp"

namespace stint {

// Makes a new folder among the system's temporary files. The destructor removes it with all that is in it.
// A killed process cannot, so a sweeper stands by. In case that fails too, as in a power cut, the folder is
// noted in the user's state folder, and the next process that makes one removes those whose owners have gone.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  std::shared_ptr<void> sweeper_;
  FileLock lock_;  // This shows that the owner lives.
};

// Owns zeroed room for a copy of a buffer. The room is in memory, or in a temporary file if it is large.
class Scratch {
 public:
  explicit Scratch(std::uint64_t bytes);

  [[nodiscard]] std::span<std::byte> bytes() { return folder_ ? mapping_.bytes() : std::span(memory_); }

 private:
  std::vector<std::byte> memory_;
  std::unique_ptr<ScratchFolder> folder_;
  Mapping mapping_;
};

}  // namespace stint
