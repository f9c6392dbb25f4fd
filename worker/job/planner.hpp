#pragma once

#include <future>

#include "worker/job/slice.hpp"

namespace stint {

// Gives an attempt's slices one after another. Where launches are so short that the host sets the pace, the
// next slice is planned on another thread while the caller enqueues this one.
class Planner {
 public:
  // The schedule, the pacer and the tuning must outlive the planner.
  Planner(const Schedule& schedule, const Pacer& pacer, const JobTuning& tuning, std::optional<Cursor> until,
          bool has_spare_core)
      : schedule_(schedule), pacer_(pacer), tuning_(tuning), until_(until), has_spare_core_(has_spare_core) {}

  // Returns what plan_slice would. The reference is valid until the next call.
  const Slice& next(const JobCursor& from, const RowSupply& supply, bool one_step);
  [[nodiscard]] Move first_move(const JobCursor& from, const RowSupply& supply) const;
  // Returns the move with all that is left of the launch at the cursor, for this attempt.
  [[nodiscard]] Move rest_of_launch(const JobCursor& from) const;

 private:
  const Schedule& schedule_;
  const Pacer& pacer_;
  const JobTuning& tuning_;
  std::optional<Cursor> until_;
  bool has_spare_core_;
  Limits limits_ = paced_limits(pacer_, tuning_, until_);
  Slice slice_;
  std::uint64_t ahead_launches_ = 0;  // This was the pacer's limit when `ahead_` was begun.
  std::future<Slice> ahead_;          // This slice starts at the end of `slice_`.
};

}  // namespace stint
