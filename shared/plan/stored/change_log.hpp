#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/plan/plan.hpp"
#include "shared/slicing/cursor.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// A change is one `set`, `import` or `run --amend`. A run's results follow from its first plan and its
// changes with their places, so work that is done again meets each change where it did before.
struct Change {
  std::uint64_t number = 0;  // Changes count from 1.
  std::string fingerprint;   // This is the run's, which no change alters.
  std::string command;       // "set", "import" or "amend"
  double time = 0;
  std::vector<std::string> lines;            // These tell the user what changed.
  std::map<std::string, Expression> params;  // These have new values. An amendment lists every param.
  std::vector<std::string> replaced;  // These buffers get new contents, from the initial ones of `plan`.

  // The change applies at this cursor, which lies between two steps or two tiles. The supervisor chooses it,
  // and flushes it before any work is done with the change. A checkpoint there may not have had it yet.
  std::optional<Cursor> place;

  // The remaining members describe the run after this change and all earlier ones.
  // Only an amendment's plan has a program, an identity, copies and originals. They are the edited job's.
  Plan plan;
  std::uint64_t amendment = 0;                 // This is the number of the latest amendment, or 0.
  std::map<std::string, std::string> steered;  // `set` has given these values, and they still hold.
};

// These functions read a run's changes, which are sealed files numbered from 1. A command adds a file, and
// the supervisor later replaces it once, to add its place. `first` is always the plan that the run began
// with. A change that is missing or damaged is a storage error.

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
