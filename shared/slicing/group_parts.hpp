#pragma once

#include "shared/slicing/device_info.hpp"
#include "shared/slicing/range.hpp"

namespace stint {

// A few large work-groups leave most of a GPU idle, while their warps slow each other down. So one whose
// items share nothing may run as several real ones. Its items keep their order, and so their warps.
struct GroupParts {
  Extents size{1, 1, 1};  // This is the real work-group.
  unsigned halvings = 0;
  Extents step{};  // Each part lies so many items on from the one before.

  // Returns the range that runs so many whole groups, side by side.
  [[nodiscard]] Box box(std::uint64_t groups) const {
    return {.size = {(size[0] * groups) << halvings, size[1], size[2]}};
  }
};

inline GroupParts parts_of_groups(const Range& range, const DeviceInfo& device) {
  constexpr std::uint64_t widest_warp = 64;
  GroupParts parts{range.local};
  if (device.is_cpu() || 2 * (range.items() / range.group_items()) > device.compute_units) return parts;
  const std::size_t last = range.local[2] > 1 ? 2 : static_cast<std::size_t>(range.local[1] > 1);
  while (parts.size[last] % 2 == 0 && volume(parts.size) % (2 * widest_warp) == 0) {
    parts.step[last] = parts.size[last] /= 2;
    ++parts.halvings;
  }
  return parts;
}

}  // namespace stint
