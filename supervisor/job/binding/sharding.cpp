#include "supervisor/job/binding/sharding.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "shared/plan/schedule.hpp"

namespace stint {

Shard Divisible::part(std::uint64_t index, std::uint64_t count) const {
  const auto units = divide_up(length, unit);
  const auto start = [&](std::uint64_t k) {
    return std::min(length, (units / count * k + std::min(k, units % count)) * unit);
  };
  return {axis, index, count, start(index), start(index + 1)};
}

std::uint64_t Divisible::untouched_from(const Shard& shard, const Cursor& at) const {
  const JobCursor cursor = job_cursor(at);
  if (axis == Shard::Axis::rows) return cursor.first_row + cursor.rows;
  if (axis == Shard::Axis::steps) return cursor.step + cursor.batch;
  if (cursor.step > 0 || cursor.stage > 1) return shard.end;
  return std::max({shard.begin, cursor.item, cursor.begun});
}

Divisible divisible(const Plan& plan) {
  const auto cannot = [&](const std::string& why) {
    refuse("{} cannot be split between shards or devices: {}.\nRun it whole, on one device.", plan.name, why);
  };
  if (plan.tiles) {
    if (!plan.tiles->rows) cannot("its rows arrive as a stream");
    for (const auto& pair : plan.steps.swaps) {
      const Buffer& buffer = plan.buffers[pair[0]];
      if (!buffer.tiled)
        cannot(fmt::format("'{}' is swapped and not tiled, so each tile depends on the last", buffer.name));
    }
    return {Shard::Axis::rows, *plan.tiles->rows, plan.tiles->size.value_or(1)};
  }
  if (plan.steps.flag) cannot("any step may end it");
  if (plan.steps.table) {
    for (const auto& buffer : plan.buffers) {
      if (buffer.writable && !buffer.reset)
        cannot(fmt::format("'{}' is not in 'reset', so each step depends on the last", buffer.name));
    }
    return {Shard::Axis::steps, *plan.steps.count};
  }
  if (plan.steps.count != 1U) cannot("each step depends on the last, and it has no [tiles]");
  if (plan.stages.size() > 1)
    cannot("each stage may read all that the last one wrote, and it has no [tiles]");
  if (!plan.steps.swaps.empty() || std::ranges::any_of(plan.buffers, &Buffer::record)) {
    cannot("it swaps or records after its one step");
  }
  if (plan.stages.front().size_uses(Expression::Op::element))
    cannot("an element of a buffer decides its range");
  const Variables variables = Schedule(plan, {}).variables({.batch = 1});
  if (plan.stages.front().repeat.count(variables) > 1) cannot("each repeat of its stage depends on the last");
  const Range range = stage_range(plan.stages.front(), variables);
  return {Shard::Axis::items, range.items(), range.group_items()};
}

}  // namespace stint
