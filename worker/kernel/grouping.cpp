#include "worker/kernel/grouping.hpp"

#include <algorithm>
#include <bit>

#include "shared/base/units.hpp"

namespace stint {
namespace {

// A GPU runs 32 or 64 items in lockstep, so any size near a multiple of 32 will do. A size that divides the
// extent is best, because it needs one launch instead of two.
std::uint64_t gpu_extent(std::uint64_t extent, std::uint64_t room) {
  if (extent <= room) return extent;
  for (auto size = room; size * 2 >= room && size >= 32; --size) {
    if (size * 10 >= round_up(size, 32) * 9 && extent % size == 0) return size;
  }
  return room;
}

// A CPU driver compiles again for each work-group size that it meets, so each extent has one of three.
std::uint64_t cpu_extent(std::uint64_t extent, std::uint64_t room) {
  for (const std::uint64_t size : {256U, 16U}) {
    if (size <= std::min(extent, room)) return size;
  }
  return 1;
}

}  // namespace

void choose_groups(const Box& box, const DeviceInfo& device, std::uint64_t most_group_items,
                   std::vector<GroupedBox>& out, bool is_brief) {
  const bool cpu = device.is_cpu();
  // Groups are made smaller where full ones would leave compute units idle. On a CPU they may be single
  // items.
  const auto share =
      cpu && is_brief ? 256 : std::bit_floor(volume(box.size) / (device.compute_units * (cpu ? 4 : 1)));
  auto room = std::min(std::clamp<std::uint64_t>(cpu && share < 256 ? 1 : share, cpu ? 1 : 64, 256),
                       most_group_items);

  GroupedBox body{box};
  for (std::size_t d = 0; d < 3; ++d) {
    const auto most = std::min(room, device.most_local.at(d));
    body.local[d] = cpu ? cpu_extent(box.size[d], most) : gpu_extent(box.size[d], most);
    room /= body.local[d];
    if (const auto left_over = box.size[d] % body.local[d]; left_over != 0) {
      body.box.size[d] -= left_over;
      Box rest = body.box;
      rest.offset[d] += body.box.size[d];
      rest.size[d] = left_over;
      choose_groups(rest, device, most_group_items, out);
    }
  }
  out.push_back(body);
}

std::vector<GroupedBox> boxes_of(const Launch& launch, const DeviceInfo& device,
                                 std::uint64_t most_group_items, bool is_brief) {
  // A box's code takes up most of the ids of the third dimension.
  const auto most_items = launch.range.global[2] > most_box_items / 2 ? most_box_items / 2 : most_box_items;
  std::vector<GroupedBox> boxes;
  for (auto begin = launch.at.item; begin < launch.end;) {
    const Box box = box_at(launch.range, begin, begin + std::min(launch.end - begin, most_items));
    begin += volume(box.size);
    if (launch.range.has_local) {
      boxes.push_back({box, launch.range.local});
    } else {
      choose_groups(box, device, most_group_items, boxes, is_brief);
    }
  }
  return boxes;
}

}  // namespace stint
