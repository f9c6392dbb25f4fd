#pragma once

#include <vector>

#include "shared/plan/job_tuning.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/slicing/slice_outline.hpp"

namespace stint {

// Holds the moves of a job that go to the device as one slice.
struct Slice {
  std::vector<Move> moves;             // A skip after another move only changes that one's `next`.
  Action stopped_at = Action::launch;  // With no moves, this is `read_elements`, `wait` or `finish`.
  SliceOutline outline;
};

// Returns the sizes that a pacer allows a job's moves. The pacer must outlive the limits.
Limits paced_limits(const Pacer& pacer, const JobTuning& tuning, const std::optional<Cursor>& until);

// Returns a slice with only the first moves of another, which starts at `from`.
Slice first_moves_of(const Slice& slice, std::size_t count, const JobCursor& from, const Pacer& pacer);

// Plans the slice that starts at `from`. A load_tile can only be its first move, and a store_tile only its
// last. The slice ends at the end of a step where it can, and after its first step if `one_step` is set. Pass
// an earlier slice's moves as `storage` to save an allocation. The function has no side effects.
Slice plan_slice(const Schedule& schedule, const Pacer& pacer, const JobCursor& from, const Limits& limits,
                 const RowSupply& supply, bool one_step, std::vector<Move> storage = {});

}  // namespace stint
