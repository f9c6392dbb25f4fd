#include "shared/slicing/range.hpp"

namespace stint {

Box box_at(const Range& range, std::uint64_t begin, std::uint64_t end) {
  const auto group = range.group_items();
  auto position = begin / group;
  auto groups_left = std::max<std::uint64_t>(1, std::min(end - begin, most_box_items) / group);
  Box box;
  for (std::size_t d = 0; d < 3; ++d) {
    const auto groups = range.global[d] / range.local[d];
    const auto first = position % groups;
    const auto taken = std::min(groups - first, groups_left);
    box.offset[d] = first * range.local[d];
    box.size[d] = taken * range.local[d];
    position /= groups;
    // Only whole rows stack into a plane, and whole planes into a block.
    groups_left = taken == groups ? groups_left / groups : 1;
  }
  return box;
}

// Ending on a whole row or plane of groups keeps this slice and the next to one box each.
std::uint64_t tidy_end(const Range& range, std::uint64_t begin, std::uint64_t items) {
  const auto row = range.global[0] * range.local[1] * range.local[2];
  const auto plane = range.global[0] * range.global[1] * range.local[2];
  const auto unit = items / 4 >= plane ? plane : items / 4 >= row ? row : range.group_items();
  return std::max(begin + range.group_items(), (begin + items) / unit * unit);
}

}  // namespace stint
