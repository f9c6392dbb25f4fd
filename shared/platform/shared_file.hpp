#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "shared/base/units.hpp"
#include "shared/platform/files.hpp"

namespace stint {

// A whole file, mapped for reading and writing, through which processes talk. Only its owner can open it, and
// children inherit neither the file nor the mapping. It holds no descriptor, since a user's program may close
// any, and open a file of its own under that number. Every failure is a storage error. On Windows the file
// cannot be deleted while any process has it as a SharedFile.
class SharedFile {
 public:
  // Makes a new file of zeros, which need not take disk space until reserve() is called.
  SharedFile(const Path& path, std::uint64_t bytes);
  // Opens a file that exists.
  explicit SharedFile(const Path& path);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] const Path& path() const { return file_.path(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  // Puts disk space behind a part, so that a write to it cannot meet a full disk.
  void reserve(std::uint64_t offset, std::uint64_t bytes);
  // A hint that all of a reserved part is about to be written.
  void populate(std::uint64_t offset, std::uint64_t bytes);

  // Sleeps while `word`, which lies in this file, holds `value`. May return early. These two are members
  // because Windows has no wait on an address across processes, and needs an object that is named after the
  // file.
  void sleep_on(std::atomic<std::uint32_t>& word, std::uint32_t value, Seconds timeout) const;
  // Call this after changing the word from the value that its sleepers have seen.
  void wake_all(std::atomic<std::uint32_t>& word, std::uint32_t old_value) const;

 private:
  void map(std::uint64_t bytes);

  File file_;  // On POSIX this is closed once it is mapped.
  std::span<std::byte> bytes_;
  std::string identity_;  // On Windows this names the file's events.
};

// The limits that the user has set on this process, as with ulimit. Without one, these are huge.
std::uint64_t address_space_limit();
std::uint64_t file_size_limit();

}  // namespace stint
