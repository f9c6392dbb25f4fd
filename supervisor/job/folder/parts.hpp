#pragma once

#include <vector>

#include "shared/plan/plan.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/folder/slots.hpp"

// These functions find a job's plan and checkpoints. None of them writes, so readers may call them while the
// run is running.
namespace stint {

// A part has one cursor and one sequence of checkpoints. It is a whole run, or one of a run's local shards.
struct Part {
  RunLayout layout;
  Plan plan;
  Stored stored;
};

void require_not_merged(const RunLayout& run);
// If the folder is not a run's, the error tells the user what to do.
Plan read_plan(const RunLayout& run);
// Returns the run's local shards in the order in which they were made. A run that has only been on one device
// has none.
std::vector<Shard> read_ledger(const RunLayout& run);
Part local_part(const RunLayout& run, const Plan& plan, const Shard& shard);
// Returns the parts in the order of their rows, steps or items. Their `stored` is left empty.
std::vector<Part> parts_of(const RunLayout& run, const Plan& plan);

// Describes where a part keeps its checkpoints. A tiled job also keeps its last checkpoint between tiles, to
// fall back on.
SlotFolder slot_folder(const RunLayout& run, const Plan& plan);
// The result refers to both arguments. It checks the row files and the stream along with each checkpoint.
SlotSearch slot_search(const RunLayout& run, const Plan& plan);

// Returns whether a part has nothing left to do from this cursor.
bool is_at_end(const Part& part, const Cursor& cursor);

// These apply newest_checkpoint() to a job's run, without and with `past_damage`.
Stored newest_header(const RunLayout& run, const Plan& plan);
Stored newest_sound(const RunLayout& run, const Plan& plan, std::vector<Fault>& faults);

}  // namespace stint
