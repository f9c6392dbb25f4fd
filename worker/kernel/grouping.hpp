#pragma once

#include <vector>

#include "shared/slicing/device_info.hpp"
#include "shared/slicing/launch.hpp"
#include "shared/slicing/range.hpp"

namespace stint {

struct GroupedBox {
  Box box;
  Extents local{1, 1, 1};
};

// Chooses work-groups for a launch that has no work-group size. It adds boxes to `out` that cover exactly
// `box`, each a multiple of its work-group size. An extent that no good size divides, such as a prime,
// becomes one box of full groups and a thin box for the rest. A launch that `is_brief` gets few groups,
// because a CPU would spend more time handing groups out than running them.
void choose_groups(const Box& box, const DeviceInfo& device, std::uint64_t most_group_items,
                   std::vector<GroupedBox>& out, bool is_brief = false);

// The boxes that cover a launch, each with its work-group size.
std::vector<GroupedBox> boxes_of(const Launch& launch, const DeviceInfo& device,
                                 std::uint64_t most_group_items, bool is_brief = false);

}  // namespace stint
