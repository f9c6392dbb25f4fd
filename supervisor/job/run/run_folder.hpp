#pragma once

#include <optional>

#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/draft.hpp"

// These functions fill and empty the folder of a job's run. Whoever changes it holds the run's lock.
namespace stint {

// Returns whether Stint may delete or overwrite this file as one of the run's own.
bool is_run_file(const RunLayout& run, const Path& file);

// Checks that a new run may start in a folder that has no plan. It refuses a folder that holds the user's
// files under Stint's names. Unless `fresh` is set, it also refuses one that holds work whose plan is lost.
void require_vacant(const RunLayout& run, bool fresh);

// Deletes Stint's own files and no others. Returns where the user's files from results/ now are, if there
// were any.
std::optional<Path> empty_run(const RunLayout& run);
void remove_local_shard(const RunLayout& shard);
// Leaves each part of a finished run only its last checkpoint, which is all that any command reads.
void remove_spare_slots(const RunLayout& run);
// Leaves a folder like one that `merge` has made. The user's files and the lock stay too.
void remove_all_but_results(const RunLayout& run);

// Fills an empty folder. The plan is written last, so a folder without one is not yet a run.
void create_run(const RunLayout& run, const Draft& draft, Plan& plan, bool reserve_space = true);

}  // namespace stint
