#include "worker/job/planner.hpp"

#include <utility>

namespace stint {

Move Planner::first_move(const JobCursor& from, const RowSupply& supply) const {
  return schedule_.next(from, limits_, supply);
}

Move Planner::rest_of_launch(const JobCursor& from) const {
  Limits whole = limits_;
  whole.items = [](const JobCursor& /*at*/, const Range& range) { return range.items(); };
  return schedule_.next(from, whole);
}

const Slice& Planner::next(const JobCursor& from, const RowSupply& supply, bool one_step) {
  // Slices must shrink at once when launches become slower, so a slice that was planned before that is
  // dropped.
  constexpr double least_share_that_fits = 0.75;
  const bool fits = ahead_.valid() && !one_step && from == slice_.moves.back().next &&
                    static_cast<double>(pacer_.most_launches()) >=
                        static_cast<double>(ahead_launches_) * least_share_that_fits;
  std::vector<Move> spare = std::move(slice_.moves);
  slice_ = fits ? ahead_.get()
                : plan_slice(schedule_, pacer_, from, limits_, supply, one_step, std::exchange(spare, {}));
  ahead_ = {};

  constexpr std::uint64_t worth_a_thread = 500;  // launches
  // Which tile comes next depends on the rows that have arrived by then.
  if (has_spare_core_ && !one_step && slice_.outline.extent.launches >= worth_a_thread &&
      slice_.moves.back().action != Action::store_tile) {
    ahead_launches_ = pacer_.most_launches();
    ahead_ = std::async(std::launch::async, [this, pacer = pacer_, end = slice_.moves.back().next,
                                             storage = std::move(spare)]() mutable {
      return plan_slice(schedule_, pacer, end, paced_limits(pacer, tuning_, until_), {}, false,
                        std::move(storage));
    });
  }
  return slice_;
}

}  // namespace stint
