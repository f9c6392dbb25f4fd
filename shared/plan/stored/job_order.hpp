#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/plan/job_tuning.hpp"
#include "shared/plan/plan.hpp"
#include "shared/plan/schedule.hpp"

namespace stint {

// What order::Start::work holds for a job.
struct JobOrder {
  std::string folder;  // This is absolute, since the worker has another current folder.
  Plan plan;
  JobTuning tuning;
  // A change replaces these buffers where the attempt starts. They get their initial contents, not the
  // slot's.
  std::vector<std::string> replaced;
  std::optional<Cursor> next_change;  // The attempt ends here, so that the next one can have another plan.
};

// What the text of an order::News holds for a job.
struct JobNews {
  RowSupply supply;
  bool change_waits = false;  // The attempt ends at the next place where the job can change.
};

}  // namespace stint
