#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "shared/base/units.hpp"
#include "shared/platform/files.hpp"

namespace stint {

// Reads a file that the user named. Whatever keeps it from being read is a bad-input error, not a storage
// error.
class InputFile {
 public:
  // This size is a multiple of every element's size, and small enough to stay in the processor's cache.
  static constexpr std::size_t piece_bytes = mib;

  explicit InputFile(const Path& path);

  [[nodiscard]] const Path& path() const { return file_.path(); }
  [[nodiscard]] std::string name() const { return to_text(path()); }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Returns fewer bytes if the file ends first.
  [[nodiscard]] std::string text_at(std::uint64_t offset, std::size_t bytes) const;
  // All pieces but the last have piece_bytes. The sink may change them. It gets them in order, but on any
  // thread.
  void read_pieces(std::uint64_t offset, std::uint64_t bytes,
                   const std::function<void(std::span<std::byte>)>& sink) const;
  [[nodiscard]] std::uint64_t checksum(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  void read(std::uint64_t offset, std::span<std::byte> to) const;

  File file_;
  std::uint64_t size_;
};

// Reads a whole job file or source, unchanged. If the file cannot be read, the message starts with
// `named_at`, such as "heat.toml:1: ".
std::string read_text_file(const Path& path, const std::string& named_at, std::uint64_t most_bytes);

}  // namespace stint
