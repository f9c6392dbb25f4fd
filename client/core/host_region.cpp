#include "client/core/host_region.hpp"

#include <algorithm>
#include <cstring>

#include "shared/base/units.hpp"
#include "shared/journal/bulk/copy.hpp"

namespace stint::client {
namespace {

template <typename Visit>
void for_each_run(const HostRegion& region, const Visit& visit) {
  if (!region.has_gaps()) return visit(region.start, 0, region.bytes());
  std::uint64_t packed = 0;
  for (std::uint64_t z = 0; z < region.size[2]; ++z) {
    for (std::uint64_t y = 0; y < region.size[1]; ++y, packed += region.size[0]) {
      visit(region.start + z * region.slice_pitch + y * region.row_pitch, packed, region.size[0]);
    }
  }
}

class DifferenceWriter final : public HostWriter {
 public:
  void write(std::byte* to, const std::byte* from, std::uint64_t bytes) override {
    for (std::uint64_t at = 0, count = 0; at < bytes; at += count) {
      count = std::min(bytes - at, page_bytes - reinterpret_cast<std::uintptr_t>(to + at) % page_bytes);
      if (std::memcmp(to + at, from + at, count) != 0) std::memcpy(to + at, from + at, count);
    }
  }
};

}  // namespace

HostWriter& writer_of_differences() {
  // It is never destroyed, because reads may end while the program exits.
  static auto* const writer = new DifferenceWriter;
  return *writer;
}

bool HostRegion::may_overlap(const HostRegion& other) const {
  const auto own = reinterpret_cast<std::uintptr_t>(start);
  const auto others = reinterpret_cast<std::uintptr_t>(other.start);
  return own < others + other.extent() && others < own + extent();
}

HostRegion HostRegion::part(const Triple& origin, const Triple& part_size) const {
  return {start + origin[2] * slice_pitch + origin[1] * row_pitch + origin[0],
          part_size,
          row_pitch,
          slice_pitch,
          writer,
          is_polled};
}

void HostRegion::gather(std::byte* to) const {
  for_each_run(*this, [&](const std::byte* run, std::uint64_t at, std::uint64_t count) {
    std::memcpy(to + at, run, count);
  });
}

void HostRegion::scatter(const std::byte* from) const {
  for_each_run(*this, [&](std::byte* run, std::uint64_t at, std::uint64_t count) {
    writer != nullptr ? writer->write(run, from + at, count) : journal::bulk_copy(run, from + at, count);
  });
}

}  // namespace stint::client
