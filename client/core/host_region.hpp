#pragma once

#include <cstddef>

#include "shared/journal/commands.hpp"

namespace stint::client {

using journal::Triple;

// Puts the bytes of a read into the program's memory, where a plain copy would not do.
class HostWriter {
 public:
  virtual ~HostWriter() = default;
  virtual void write(std::byte* to, const std::byte* from, std::uint64_t bytes) = 0;
  // Returns whether it keeps what the program writes meanwhile, so that nobody has to wait for it.
  [[nodiscard]] virtual bool merges() const { return false; }
};

// This one leaves alone each page that holds the bytes already. Such a page may be read-only.
HostWriter& writer_of_differences();

// Rows of bytes in the program's memory.
struct HostRegion {
  std::byte* start = nullptr;
  Triple size{};  // bytes in a row, rows in a slice, slices
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
  HostWriter* writer = nullptr;  // for scatter()
  bool is_polled = false;        // A read into it wants previews.

  [[nodiscard]] bool is_merged() const { return writer != nullptr && writer->merges(); }

  [[nodiscard]] std::uint64_t bytes() const { return size[0] * size[1] * size[2]; }
  // From the first byte to the last, gaps included.
  [[nodiscard]] std::uint64_t extent() const {
    return bytes() == 0 ? 0 : (size[2] - 1) * slice_pitch + (size[1] - 1) * row_pitch + size[0];
  }
  [[nodiscard]] bool has_gaps() const { return extent() != bytes(); }
  [[nodiscard]] bool may_overlap(const HostRegion& other) const;
  [[nodiscard]] HostRegion part(const Triple& origin, const Triple& part_size) const;

  // These copy to and from rows that have no gaps between them.
  void gather(std::byte* to) const;
  void scatter(const std::byte* from) const;
};

inline HostRegion host_bytes(const void* start, std::uint64_t bytes) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), {bytes, 1, 1}, bytes, bytes};
}

}  // namespace stint::client
