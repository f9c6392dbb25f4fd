#include "shared/plan/schedule.hpp"

#include <algorithm>
#include <limits>

#include "shared/base/error.hpp"
#include "shared/plan/batching.hpp"

namespace stint {
namespace {

constexpr std::uint64_t endless = std::numeric_limits<std::int64_t>::max();

struct Extent {
  std::uint64_t begin;
  std::uint64_t end;

  [[nodiscard]] double share(double position) const {
    return end == begin ? 1 : (position - static_cast<double>(begin)) / static_cast<double>(end - begin);
  }
};

// Returns the part of one axis that this run does. The whole job has length `whole` on that axis.
Extent own_part(const Plan& plan, Shard::Axis axis, std::optional<std::uint64_t> whole) {
  if (plan.sharded_by(axis)) return {plan.shard->begin, plan.shard->end};
  return {0, whole.value_or(endless)};
}

// Returns the largest batch that every argument which takes the batch can hold exactly. A floating-point type
// is counted as having 5 bits for each of its bytes.
std::uint64_t most_batch(const Stage& stage) {
  std::uint64_t most = most_box_items;
  for (const auto& argument : stage.arguments) {
    if (argument.kind != Argument::Kind::scalar || !any_uses(argument.values, Expression::Op::step_batch))
      continue;
    const auto& type = traits(argument.type);
    const auto bits = type.kind == 'f' ? 5 * type.bytes : 8 * type.bytes - 1;
    most = std::min(most, (std::uint64_t{1} << bits) - 1);
  }
  return most;
}

}  // namespace

Range stage_range(const Stage& stage, const Variables& variables) {
  Range range{.dimensions = static_cast<unsigned>(stage.global.size()), .has_local = !stage.local.empty()};
  for (std::size_t d = 0; d < range.dimensions; ++d) {
    range.global[d] = stage.global[d].count(variables, "'global'");
    if (range.has_local) range.local[d] = stage.local[d].count(variables, "'local'");
    if (range.local[d] == 0 || range.local[d] > most_box_items) {
      refuse("{}: local is {}, which no work-group can be.", stage.local[d].origin, range.local[d]);
    }
    if (range.has_local && range.global[d] % range.local[d] != 0) {
      refuse(
          "{}: global ({}) is not a multiple of local ({}) in kernel '{}'.\n"
          "Write \"round_up({}, {})\", if the kernel ignores the items past the end.",
          stage.global[d].origin, range.global[d], range.local[d], stage.kernel, stage.global[d].text,
          stage.local[d].text);
    }
  }
  const auto too_many = [](const Extents& extents) {
    return static_cast<double>(extents[0]) * static_cast<double>(extents[1]) *
               static_cast<double>(extents[2]) >
           0x1p60;
  };
  if (too_many(range.global) || too_many(range.local) || range.items() > std::uint64_t{1} << 60) {
    refuse("{}: the range of kernel '{}' has more than the limit of 2^60 items.", stage.origin, stage.kernel);
  }
  return range;
}

JobCursor start_cursor(const Plan& plan) {
  return {.first_row = own_part(plan, Shard::Axis::rows, {}).begin,
          .step = own_part(plan, Shard::Axis::steps, {}).begin};
}

JobCursor next_place_for_change(const Plan& plan, const JobCursor& cursor) {
  if (plan.tiles) return {.first_row = cursor.first_row + cursor.rows};
  return {.step = cursor.step + cursor.batch};
}

std::uint64_t steps_done(const Plan& plan, const JobCursor& cursor) {
  const auto start = start_cursor(plan);
  const bool after_tile = cursor.rows == 0 && cursor.first_row > start.first_row;
  return after_tile ? plan.steps.count.value_or(0) : cursor.step - start.step;
}

Move Schedule::next(const JobCursor& cursor, const Limits& limits, const RowSupply& supply) const {
  if (limits.until && !cursor.before(*limits.until)) return {Action::finish, cursor, cursor};
  if (plan_.tiles && cursor.rows == 0) return between_tiles(cursor, limits, supply);
  if (cursor.stage == 0) return between_steps(cursor, limits);
  if (cursor.stage <= plan_.stages.size()) return within_stage(cursor, limits);
  return {Action::end_step, cursor, {cursor.first_row, cursor.rows, cursor.step + cursor.batch}};
}

Move Schedule::between_tiles(const JobCursor& cursor, const Limits& limits, const RowSupply& supply) const {
  const bool streamed = !plan_.tiles->rows;
  const auto end = streamed ? supply.rows : own_part(plan_, Shard::Axis::rows, plan_.tiles->rows).end;
  JobCursor tile = cursor;
  tile.rows = std::min(limits.tile_rows, end - std::min(end, cursor.first_row));
  if (const auto& until = limits.until) {
    tile.rows = until->first_row == cursor.first_row
                    ? until->rows
                    : std::min(tile.rows, until->first_row - cursor.first_row);
    if (tile.rows == 0 && !supply.ended)
      return {Action::wait, cursor, cursor};  // The rows are stored, and the news of them is on its way.
  } else if (streamed && !supply.ended && tile.rows < limits.tile_rows && supply.ripe <= cursor.first_row) {
    return {Action::wait, cursor, cursor};
  }
  return {tile.rows == 0 ? Action::finish : Action::load_tile, tile, tile};
}

Move Schedule::between_steps(const JobCursor& cursor, const Limits& limits) const {
  const auto end = own_part(plan_, Shard::Axis::steps, plan_.steps.count).end;
  if (cursor.step >= end) {
    if (!plan_.tiles) return {Action::finish, cursor, cursor};
    return {Action::store_tile, cursor, {.first_row = cursor.first_row + cursor.rows}};
  }
  JobCursor begun = cursor;
  begun.stage = 1;
  begun.batch = 1;
  if (plan_.steps.batched) {
    begun.batch = batch_at(begun, limits, end - cursor.step);
    if (const auto& until = limits.until; until && until->first_row == cursor.first_row) {
      begun.batch =
          until->step == cursor.step ? until->batch : std::min(begun.batch, until->step - cursor.step);
    }
  }
  return {Action::begin_step, begun, begun};
}

std::uint64_t Schedule::batch_at(const JobCursor& begun, const Limits& limits, std::uint64_t most) const {
  const Steps& steps = plan_.steps;
  const Variables now = variables(begun);
  const auto lone = steps.bounds_batches ? lone_batched_stage(plan_, now) : std::optional<std::size_t>(0);
  if (!lone) return 1;
  const Stage& stage = plan_.stages[*lone];
  JobCursor at = begun;
  at.stage = *lone + 1;
  const auto batch = std::clamp<std::uint64_t>(limits.batch(at, stage_range(stage, now)), 1,
                                               std::min(most, most_batch(stage)));
  if (!steps.bounds_batches) return batch;
  const bool records = std::ranges::any_of(plan_.buffers, &Buffer::record);
  return steps_with_same_stages(
      plan_, now, records ? std::min(batch, steps.record_every - begun.step % steps.record_every) : batch);
}

bool Schedule::holds_elements_for(const JobCursor& cursor) const {
  const JobCursor& read = elements_read_at_;
  return read.stage == cursor.stage && read.step == cursor.step && read.first_row == cursor.first_row;
}

void Schedule::hold(const JobCursor& cursor, std::span<const BufferElement> elements) {
  if (!holds_elements_for(cursor)) elements_.clear();
  elements_read_at_ = cursor;
  elements_.insert(elements_.end(), elements.begin(), elements.end());
}

std::vector<BufferElement> Schedule::unread_elements(const JobCursor& cursor) const {
  const Stage& stage = plan_.stages[cursor.stage - 1];
  const Variables now = variables(cursor);
  std::vector<BufferElement> unread;
  // A stage that is skipped whatever the elements are must not make the host wait for the device.
  const bool is_settled =
      !stage.when.uses(Expression::Op::element) && !stage.when.uses(Expression::Op::repeat_index);
  if (stage.never_runs() || (is_settled && !stage.when.is_true(now))) return unread;
  for (const Expression* expression : stage.expressions()) {
    for (const auto& node : expression->nodes) {
      if (node.op != Expression::Op::element) continue;
      // A bad index is an error only if the expression comes to use it, which `&&` or `when` may prevent.
      std::optional<std::uint64_t> index;
      try {
        index = as_index(expression->evaluate_node(node.left, now));
      } catch (const Error&) {
        continue;
      }
      const Buffer& buffer = plan_.buffers[node.buffer()];
      const auto is_it = [&](const BufferElement& one) {
        return one.buffer == node.buffer() && one.index == index;
      };
      if (index && *index < element_count(buffer.shape) && std::ranges::none_of(now.elements, is_it) &&
          std::ranges::none_of(unread, is_it))
        unread.push_back({node.buffer(), *index, buffer.type});
    }
  }
  return unread;
}

Move Schedule::within_stage(const JobCursor& cursor, const Limits& limits) const {
  const Stage& stage = plan_.stages[cursor.stage - 1];
  if (stage.reads_elements && !unread_elements(cursor).empty())
    return {Action::read_elements, cursor, cursor};
  const Variables now = variables(cursor);
  Move move{Action::skip, cursor, cursor};
  move.next.fuel = move.next.begun = 0;
  const bool may_run = stage.when.uses(Expression::Op::repeat_index) || stage.when.is_true(now);
  const auto repeats = may_run ? stage.repeat.count(now) : 0;
  if (cursor.repeat < repeats && stage.when.is_true(now)) {
    move.range = stage_range(stage, now);
    const auto [first, last] = own_part(plan_, Shard::Axis::items, move.range.items());
    move.at.item = std::max(cursor.item, first);
    if (move.at.item < last) {
      const auto items = limits.items(move.at, move.range);
      move.action = Action::launch;
      move.end = items >= last - move.at.item ? last : tidy_end(move.range, move.at.item, items);
      if (limits.until && cursor.is_in_launch_of(*limits.until)) {
        move.end = std::min(move.end, limits.until->item);
      }
      move.next.item = move.end;
      if (move.end < last) return move;
    }
  }
  move.next.item = 0;
  if (++move.next.repeat >= repeats) {
    move.next.repeat = 0;
    ++move.next.stage;
  }
  return move;
}

Variables Schedule::variables(const JobCursor& cursor) const {
  const auto row_bytes = plan_.steps.column_types.size() * 8;
  return {.step_index = cursor.step,
          .step_total = plan_.steps.count.value_or(endless),
          .step_batch = cursor.batch,
          .repeat_index = cursor.repeat,
          .tile_rows = cursor.rows,
          .tile_first = cursor.first_row,
          .table_row = table_.empty() ? nullptr : table_.data() + cursor.step * row_bytes,
          .column_types = plan_.steps.column_types,
          .elements = holds_elements_for(cursor) ? std::span(elements_) : std::span<const BufferElement>()};
}

double Schedule::step_progress(const JobCursor& cursor) const {
  if (cursor.stage == 0) return 0;
  auto stages = static_cast<double>(cursor.stage - 1);
  // Only the worker knows the elements, so a stage whose size they decide counts once it is done.
  if ((cursor.item > 0 || cursor.repeat > 0) &&
      !plan_.stages[cursor.stage - 1].size_uses(Expression::Op::element)) {
    const Stage& stage = plan_.stages[cursor.stage - 1];
    const Variables now = variables(cursor);
    const double launch = cursor.item == 0
                              ? 0
                              : own_part(plan_, Shard::Axis::items, stage_range(stage, now).items())
                                    .share(static_cast<double>(cursor.item));
    stages += (static_cast<double>(cursor.repeat) + launch) / static_cast<double>(stage.repeat.count(now));
  }
  return static_cast<double>(cursor.batch) * stages / static_cast<double>(plan_.stages.size());
}

std::optional<double> Schedule::progress(const JobCursor& cursor) const {
  if (!plan_.steps.count || (plan_.tiles && !plan_.tiles->rows)) return std::nullopt;
  const double steps = own_part(plan_, Shard::Axis::steps, plan_.steps.count)
                           .share(static_cast<double>(cursor.step) + step_progress(cursor));
  if (!plan_.tiles) return steps;
  return own_part(plan_, Shard::Axis::rows, plan_.tiles->rows)
      .share(static_cast<double>(cursor.first_row) + steps * static_cast<double>(cursor.rows));
}

}  // namespace stint
