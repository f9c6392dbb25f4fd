#pragma once

#include <string>
#include <vector>

#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/draft.hpp"

// The originals are the user's own files that a run was made from. The run works on its copies, and needs
// none of the originals.
namespace stint {

// Copies the job file and the sources into job/, and notes in the plan what it takes to read them again.
void copy_job(const RunLayout& run, const Draft& draft, Plan& plan);

// Notes in the plan where the job file, sources and inputs are, and what they hold.
void note_originals(const RunLayout& run, const Draft& draft, Plan& plan);
// Notes one more place where an input lies.
void note_original_input(const RunLayout& run, Plan& plan, const std::string& name,
                         const CheckedInput& input);
// Returns every place where an original may be now.
std::vector<Path> original_files(const RunLayout& run, const Plan& plan);
// Returns the originals that still exist and differ from the run's copies.
std::vector<Path> edited_originals(const RunLayout& run, const Plan& plan);

// Returns the run's copy of its job file, unless that is lost or was changed. It has had --set, unless the
// plan is of the first release, but not --input.
std::optional<Job> stored_job(const RunLayout& run, const Plan& plan);

}  // namespace stint
