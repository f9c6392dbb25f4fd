#include "shared/slicing/slice_outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <vector>

namespace stint {
namespace {

std::string ids_text(const Launch& launch) {
  const Box box = box_at(launch.range, launch.at.item, launch.end);
  const auto ids = [&](std::uint64_t add_size) {
    std::vector<std::uint64_t> corner(launch.range.dimensions);
    for (std::size_t d = 0; d < corner.size(); ++d) corner[d] = box.offset[d] + add_size * (box.size[d] - 1);
    return corner.size() == 1 ? fmt::format("{}", corner[0]) : fmt::format("({})", fmt::join(corner, ", "));
  };
  return volume(box.size) == 1 ? "item " + ids(0) : fmt::format("items {} to {}", ids(0), ids(1));
}

bool must_run_alone(const Launch& launch, const Pacer& pacer) {
  return launch.is_cut() || pacer.is_careful(launch.at);
}

}  // namespace

bool SliceOutline::accepts(const Launch& launch, const Pacer& pacer) const {
  if (extent.launches == 0) return true;
  return !is_full_ && !must_run_alone(launch, pacer) && extent.launches < pacer.most_launches() &&
         forecast.likely + pacer.predict(launch) <= pacer.target();
}

void SliceOutline::add(const Launch& launch, const Pacer& pacer) {
  const bool is_first = extent.launches++ == 0;
  has_only_transfers = false;
  extent.minimal = is_first && launch.items() == launch.range.group_items() && launch.batch == 1;
  if (is_first) {
    extent.first = launch.at;
    extent.first_end = launch.end;
    extent.layer = pacer.occupancy(launch.range).layer;
    if (extent.minimal) extent.where = ids_text(launch);
    forecast.longest = pacer.longest(launch);
    careful = pacer.is_careful(launch.at);
    is_full_ = must_run_alone(launch, pacer);
  }
  forecast.most_work = extent.most_work = std::max(extent.most_work, launch.items() * launch.batch);
  forecast.likely += pacer.predict(launch);
}

}  // namespace stint
