#pragma once

#include <optional>

#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/draft.hpp"

// These functions fill and empty the folder of a job's run. The caller holds the run's lock.
namespace stint {

// Deletes Stint's own files and no others. Returns where the user's files from results/ now are, if there
// were any.
std::optional<Path> empty_run(const RunLayout& run);
void remove_local_shard(const RunLayout& shard);

// Fills an empty folder. The plan is written last, so a folder without one is not yet a run.
void create_run(const RunLayout& run, const Draft& draft, Plan& plan, bool reserve_space = true);

}  // namespace stint
