#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/job.hpp"

namespace stint {

// This is `stint set`. Each assignment is a NAME=VALUE. It needs no device, and none of the user's files.
Change set_params(const RunLayout& run, const std::vector<std::string>& assignments);

// Gives new values to params of a change's plan, which was bound from `job`. Throws a bad-input error if
// something that is fixed for the run depends on one, or if a value is of no use to the steps that remain.
void give_params(const RunLayout& run, const Plan& first, const Job& job,
                 const std::map<std::string, std::string>& values, Plan& plan);

// Returns the value of each param that does not change by itself during the run.
std::map<std::string, Expression> param_values(const Job& job, const Plan& plan);

}  // namespace stint
