#include "worker/job/slice.hpp"

#include <algorithm>

namespace stint {
namespace {

Launch rest_of_launch(const JobCursor& at, const Range& range) {
  return Move{.at = at, .range = range, .end = range.items()}.launch();
}

// A batch ends where a failure window begins, and is small inside it.
std::uint64_t batch_near_failure(const std::optional<FailureWindow>& window, const JobCursor& at,
                                 const Range& range) {
  if (!window || job_cursor(window->from).first_row != at.first_row) return UINT64_MAX;
  if (const auto first_step = job_cursor(window->from).step; at.step < first_step)
    return first_step - at.step;
  return at.before(window->to) ? window->most_work / std::max<std::uint64_t>(1, range.items()) : UINT64_MAX;
}

// The next worker will choose other batches, so the place of a failure must cover every step of this worker's
// batches.
void set_extent(const JobCursor& from, const std::vector<Move>& moves, bool is_batched, InFlight& extent) {
  extent.from = from;
  extent.to = moves.back().next;
  if (!is_batched) return;
  for (const Move& move : moves) {
    if (move.action != Action::launch || move.at.batch == 1) continue;
    extent.from = JobCursor{from.first_row, from.rows, from.step};
    const JobCursor after{move.at.first_row, move.at.rows, move.at.step + move.at.batch};
    if (extent.to.before(after)) extent.to = after;
  }
}

}  // namespace

Limits paced_limits(const Pacer& pacer, const JobTuning& tuning, const std::optional<Cursor>& until) {
  return {
      .items = [&pacer](const JobCursor& at,
                        const Range& range) { return pacer.items(rest_of_launch(at, range)); },
      .batch =
          [&pacer, most = tuning.most_batch.value_or(UINT64_MAX)](const JobCursor& at, const Range& range) {
            return std::min({pacer.batch(rest_of_launch(at, range)),
                             batch_near_failure(pacer.failure_window(), at, range), most});
          },
      .tile_rows = std::min(tuning.footprint.tile_rows, tuning.most_tile_rows.value_or(UINT64_MAX)),
      .until = until ? std::optional(job_cursor(*until)) : std::nullopt};
}

Slice first_moves_of(const Slice& slice, std::size_t count, const JobCursor& from, const Pacer& pacer) {
  Slice part{.moves = {slice.moves.begin(), slice.moves.begin() + static_cast<std::ptrdiff_t>(count)}};
  for (const Move& move : part.moves) {
    if (move.action == Action::launch) part.outline.add(move.launch(), pacer);
  }
  set_extent(from, part.moves, true, part.outline.extent);
  return part;
}

Slice plan_slice(const Schedule& schedule, const Pacer& pacer, const JobCursor& from, const Limits& limits,
                 const RowSupply& supply, bool one_step, std::vector<Move> storage) {
  constexpr std::size_t most_moves = 1 << 15;
  storage.clear();
  Slice slice{.moves = std::move(storage)};
  // These two describe the slice as it was at the last end of a step.
  std::size_t moves_of_whole_steps = 0;
  SliceOutline outline_of_whole_steps;
  bool is_batched = false;

  for (std::size_t count = 0; count < most_moves; ++count) {
    const Move move = schedule.next(count == 0 ? from : slice.moves.back().next, limits, supply);
    slice.stopped_at = move.action;
    if (move.action == Action::read_elements || move.action == Action::wait || move.action == Action::finish)
      break;
    if (move.action == Action::launch) {
      const Launch launch = move.launch();
      if (!slice.outline.accepts(launch, pacer)) {
        if (moves_of_whole_steps == 0) break;
        slice.moves.resize(moves_of_whole_steps);
        slice.outline = outline_of_whole_steps;
        break;
      }
      slice.outline.add(launch, pacer);
      is_batched |= launch.batch > 1;
    }
    // Nothing is enqueued for a stage that does not run.
    if (move.action == Action::skip && !slice.moves.empty()) {
      slice.moves.back().next = move.next;
      continue;
    }
    slice.moves.push_back(move);
    if (move.action == Action::end_step) {
      moves_of_whole_steps = slice.moves.size();
      outline_of_whole_steps = slice.outline;
    }
    if (move.action == Action::store_tile || (move.action == Action::end_step && one_step)) break;
  }
  if (!slice.moves.empty()) set_extent(from, slice.moves, is_batched, slice.outline.extent);
  return slice;
}

}  // namespace stint
