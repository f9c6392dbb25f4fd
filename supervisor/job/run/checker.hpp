#pragma once

#include <optional>
#include <string>
#include <vector>

#include "supervisor/arrays/statistics.hpp"
#include "supervisor/job/run/start_run.hpp"

namespace stint {

struct Trial {
  std::string name;
  std::string tried;  // This tells the user what was changed.
  std::string cause;  // This is the likely cause, if the result differs.
  std::optional<Difference> difference;
  bool ok = true;
};

struct CheckReport {
  std::string job;
  std::vector<Trial> trials;
  std::string
      coverage;  // This says how much was tried, such as "the first 12 steps". It is empty after a failure.
  bool failed = false;  // A worker failed, and the last trial says how.
  // This is the whole job's time, at the pace of its start. A job with no known end has none.
  std::optional<Seconds> estimate;
  bool may_end_sooner = false;  // `until` or `while` may end the job before that.
};

// Finds out whether a job's result depends on how it is run. It works in a scratch folder, and takes a few
// seconds. Floats count as the same if they differ by no more than `tolerance`, unless that is 0.
CheckReport check_job(const JobRequest& request, double tolerance);

}  // namespace stint
