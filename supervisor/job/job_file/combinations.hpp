#pragma once

#include "shared/plan/plan.hpp"
#include "supervisor/job/job_file/job.hpp"

// These functions check which keys of a job may go together. An illegal combination is a bad-input error that
// says why.
namespace stint {

// Checks the combinations that show in the job's text.
void check_key_combinations(const Job& job);
// Checks the combinations that show once the kernels' signatures have given each buffer its role.
void check_plan_combinations(const Job& job, const Plan& plan);
// Checks one of those rules by itself, because a plan that an earlier Stint stored may break it.
void check_arguments_by_value(const Plan& plan);

}  // namespace stint
