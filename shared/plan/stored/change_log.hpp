#pragma once

#include <cstdint>
#include <vector>

#include "shared/plan/stored/change.hpp"
#include "shared/store/run_layout.hpp"

// These functions read a run's changes, which are sealed files numbered from 1. A command adds a file, and
// the supervisor later replaces it once, to add its place. `first` is always the plan that the run began
// with. A change that is missing or damaged is a storage error.
namespace stint {

// Returns the highest number, so that a gap shows as a missing file.
std::uint64_t count_changes(const RunLayout& run);

Change read_change(const RunLayout& run, const Plan& first, std::uint64_t number);

// A checkpoint is known to have had `at_least` changes.
std::vector<Change> read_changes(const RunLayout& run, const Plan& first, std::uint64_t at_least = 0);

// Returns the plan that holds after that many changes. It has the first plan's fingerprint.
Plan plan_after(const RunLayout& run, const Plan& first, std::uint64_t changes);

// Returns the job that was last given to `run`, before any later `set` or `import`. The layout's job() has
// the copies of its files.
struct GivenJob {
  RunLayout files;
  Plan plan;
  std::uint64_t amendment = 0;
};
GivenJob last_given_job(const RunLayout& run, const Plan& first);

// Deletes every change, with its files.
void remove_changes(const RunLayout& run);

}  // namespace stint
