#include "supervisor/job/binding/footprint.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "shared/base/error.hpp"

namespace stint {
namespace {

struct Demand {
  std::uint64_t fixed = 0;
  std::uint64_t snapshot = 0;  // A copy of the writable buffers takes this much more.
  std::uint64_t per_row = 0;
  std::uint64_t tile_row = 0;        // of the buffers that kernels see
  std::uint64_t transposed_row = 0;  // the widest that a checkpoint must reorder
  std::uint64_t most_rows = most_box_items;

  [[nodiscard]] std::uint64_t with_rows(std::uint64_t rows) const {
    return fixed + rows * per_row + std::min(reordering_bytes, rows * transposed_row);
  }
};

bool has_long_strides(const Plan& plan, const Buffer& buffer) {
  const auto index = static_cast<std::size_t>(&buffer - plan.buffers.data());
  for (const auto& stage : plan.stages) {
    for (const auto& argument : stage.arguments) {
      const bool is_stride = any_uses(argument.values, Expression::Op::row_stride, index) ||
                             any_uses(argument.values, Expression::Op::col_stride, index);
      if (is_stride && traits(argument.type).bytes < 8) return false;
    }
  }
  return buffer.strided;
}

Demand demand_of(const Plan& plan, const DeviceInfo& device) {
  Demand demand;
  for (const auto& buffer : plan.buffers) {
    const auto most =
        buffer.in_constant_memory && !device.is_cpu() ? device.constant_bytes : device.most_buffer_bytes;
    const auto least = buffer.tiled ? buffer.row_bytes() : buffer.bytes();
    if (least > most) {
      refuse("{}: {}buffer '{}' has {}, and {} takes at most {} in one {}buffer.\n{}", plan.name,
             buffer.tiled ? "one row of " : "", buffer.name, size_text(least), device.name, size_text(most),
             most == device.most_buffer_bytes ? "" : "constant ",
             most != device.most_buffer_bytes ? "Have the kernel take it as global const."
             : buffer.tiled                   ? "Split it into several buffers."
                            : "If its rows are independent of each other, list it under [tiles].");
    }
    const std::uint64_t copies = (buffer.keeps_original() ? 2 : 1) + (buffer.image ? 1 : 0);
    if (!buffer.tiled) {
      demand.fixed += least * (copies + (buffer.record ? 2 * plan.gathered_records(buffer) : 0));
      demand.snapshot += buffer.writable ? least : 0;
      continue;
    }
    demand.tile_row += least;
    demand.per_row += least * (copies + (buffer.uploaded() ? 1 : 0) + (buffer.save ? 1 : 0));
    if (buffer.strided && buffer.writable && !device.is_cpu())
      demand.transposed_row = std::max(demand.transposed_row, least);
    // Kernels often index with an int, so a tile's elements should fit in one.
    const auto indexable =
        std::max<std::uint64_t>(1, std::numeric_limits<std::int32_t>::max() / buffer.cols());
    demand.most_rows =
        std::min({demand.most_rows, most / least,
                  plan.tiles->size || has_long_strides(plan, buffer) ? most_box_items : indexable});
  }
  return demand;
}

// Small tiles keep the pipeline full, and let checkpoints fall between tiles. A tile must still fill the
// device.
std::uint64_t preferred_rows(const Plan& plan, const Schedule& schedule, const DeviceInfo& device,
                             const Demand& demand) {
  constexpr std::uint64_t trial_rows = 1024;
  const std::vector<Strides> strides(plan.buffers.size());
  Variables variables = schedule.variables({.rows = trial_rows, .batch = 1});
  variables.strides = strides;
  const auto filling = device.is_cpu() ? device.compute_units * 16 : device.filling_items();
  auto rows = (plan.stream() != nullptr ? 16 : 64) * mib / demand.tile_row;
  for (const auto& stage : plan.stages) {
    if (!any_uses(stage.global, Expression::Op::tile_rows)) continue;
    try {
      rows = std::max(
          rows, divide_up(filling * trial_rows, std::max(trial_rows, stage_range(stage, variables).items())));
    } catch (const Error&) {
      rows = std::max(rows, filling);  // its range is not valid for this many rows, or at the first step
    }
  }
  return std::max<std::uint64_t>(1, rows);
}

std::uint64_t all_rows(const Plan& plan) {
  return std::max<std::uint64_t>(1, plan.final_rows(plan.buffers.front()).value_or(most_box_items));
}

std::uint64_t least_rows(const Plan& plan) {
  return plan.tiles ? std::min(plan.tiles->size.value_or(1), all_rows(plan)) : 0;
}

}  // namespace

std::uint64_t least_memory(const Plan& plan, const DeviceInfo& device) {
  return demand_of(plan, device).with_rows(least_rows(plan));
}

Footprint fit_to_device(const Plan& plan, const Schedule& schedule, const DeviceInfo& device,
                        std::optional<std::uint64_t> allowed, std::uint64_t least_tile_rows) {
  const Demand demand = demand_of(plan, device);
  const auto most = std::min(device.memory_bytes, allowed.value_or(device.memory_bytes));
  // What Stint may choose stays clear of what the driver and the desktop need.
  const auto roomy = std::min(most, device.memory_bytes / 10 * 8);

  auto rows = plan.tiles ? std::max(least_tile_rows, least_rows(plan)) : 0;
  if (rows > demand.most_rows || demand.with_rows(rows) > most) {
    const auto largest =
        std::ranges::max_element(plan.buffers, {}, [](const Buffer& b) { return b.tiled ? 0 : b.bytes(); });
    refuse("{}: the job needs {} of device memory{}, and {} {}.\n{}", plan.name,
           size_text(demand.with_rows(rows)), plan.tiles ? " for a tile of " + count_text(rows, "row") : "",
           rows > demand.most_rows      ? "the largest buffer of " + device.name + " has"
           : most < device.memory_bytes ? "the limit is"
                                        : device.name + " has",
           size_text(rows > demand.most_rows ? device.most_buffer_bytes : most),
           rows > 1 ? "Make `size` in [tiles] smaller or leave it out, or allow more memory."
                    : fmt::format("Its largest whole buffer is '{}', with {}. If the rows are independent of "
                                  "each other, list such buffers under [tiles].",
                                  largest->name, size_text(largest->bytes())));
  }

  // A CPU has no time to spare for a download beside its slices, so the copy would only add to the cost.
  Footprint footprint{.transposed = !device.is_cpu(),
                      .copies_snapshot = !device.is_cpu() &&
                                         demand.with_rows(rows) + demand.snapshot <= roomy &&
                                         (!plan.tiles || demand.snapshot <= roomy / 4)};
  const auto copy = footprint.copies_snapshot ? demand.snapshot : 0;
  if (plan.tiles && !plan.tiles->size) {
    const auto spare = roomy - std::min(roomy, demand.fixed + copy);
    const auto fitting = std::max(spare / (demand.per_row + demand.transposed_row),
                                  (spare - std::min(spare, reordering_bytes)) / demand.per_row);
    const auto chosen = std::min({fitting, demand.most_rows, preferred_rows(plan, schedule, device, demand)});
    // The rows are a round number, so that most work-group sizes divide them.
    rows = std::max(rows, chosen >= all_rows(plan) ? all_rows(plan)
                          : chosen >= 1024         ? chosen / 256 * 256
                                                   : std::bit_floor(chosen));
  }
  footprint.tile_rows = rows;
  footprint.bytes = demand.with_rows(rows) + copy;
  return footprint;
}

}  // namespace stint
