#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "client/core/host_region.hpp"
#include "shared/base/mutex.hpp"

namespace stint::client {

// Counts bytes, from `begin` up to `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool is_empty() const { return begin >= end; }
  [[nodiscard]] std::uint64_t bytes() const { return end - begin; }
  [[nodiscard]] ByteRange within(const ByteRange& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  [[nodiscard]] ByteRange joined(const ByteRange& other) const {
    return is_empty() ? other : ByteRange{std::min(begin, other.begin), std::max(end, other.end)};
  }
};

// Keeps a copy of what some of the program's memory held when it last agreed with the device's. That shows
// which side has changed each byte since. Any thread may call it, and the program may write meanwhile.
class Mirror final : public HostWriter {
 public:
  Mirror(const std::byte* host, std::uint64_t bytes) : host_(host), agreed_(host, host + bytes) {}

  // Takes what the device holds, and writes only what the device has changed.
  void write(std::byte* to, const std::byte* from, std::uint64_t bytes) override;
  [[nodiscard]] bool merges() const override { return true; }
  [[nodiscard]] bool has_host_changes(const ByteRange& range);
  // Counts the program's changes as agreed, and returns runs that cover them. The caller must send those
  // from agreed(), and no read may be under way until it has.
  std::vector<ByteRange> take_host_changes(const ByteRange& range);
  [[nodiscard]] const std::byte* agreed();

 private:
  const std::byte* host_;
  Mutex mutex_;
  std::vector<std::byte> agreed_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint::client
