#pragma once

#include <set>
#include <string>
#include <vector>

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/draft.hpp"

namespace stint {

// Returns the keys of the job that a --set or one of the `inputs` gives, and that `set` or `import` has
// overridden. They count as edited, even if the job is as it was.
std::set<std::string> restored_keys(const RunLayout& run, const Draft& draft,
                                    const std::vector<std::string>& inputs);

// Adds the change by which a run goes on as the edited job. `bound` is the draft's plan, bound to its
// kernels. What `set` and `import` gave stays, unless the edit concerns that very param or buffer. The caller
// holds the run's lock, and must read the run's plan again, since its count of steps may be another.
Change amend_run(const RunLayout& run, const Draft& draft, const Plan& bound,
                 const std::set<std::string>& restored);

// Names what depends on the count of steps after any of the run's changes, as user_of_step_count does.
std::string amended_user_of_count(const RunLayout& run, const Plan& first);

// Returns whether a run that `stop --finish` or its count has ended could do more steps under this plan.
bool has_steps_left(const RunLayout& run, const Plan& plan);

}  // namespace stint
