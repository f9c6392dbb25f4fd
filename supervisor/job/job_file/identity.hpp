#pragma once

#include <map>
#include <string>
#include <vector>

#include "supervisor/job/job_file/draft.hpp"

namespace stint {

using Identity = std::map<std::string, std::string>;

// Returns what decides whether two jobs are the same. Comments, spacing, line ends and the inputs' paths are
// no part of that.
Identity identity_of(Draft& draft);

// Returns one line for each difference, such as "params.alpha was 0.2 and is now 0.1".
std::vector<std::string> differences(const Plan& before, const Plan& now);

// A `merge` rule changes no result that could be had without it, so a job that gains one stays the same job.
// This gives `plan` the rules that only `other` has, and returns whether there were any.
bool adopt_merge_rules(Plan& plan, const Plan& other);

}  // namespace stint
