#pragma once

#include <string>

#include "shared/plan/plan.hpp"
#include "supervisor/job/job_file/job.hpp"

namespace stint {

// Names what else in a bound job depends on its count of steps, through step.total or a param. Examples are
// "kernel 'add'" and "'options'". The result is empty if nothing does. Only then are the steps done so far
// also the start of a longer job.
std::string user_of_step_count(const Job& job, const Plan& plan);

}  // namespace stint
