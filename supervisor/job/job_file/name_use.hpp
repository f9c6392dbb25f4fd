#pragma once

#include <set>
#include <string>
#include <string_view>

#include "shared/plan/plan.hpp"
#include "supervisor/job/job_file/job.hpp"

// These functions find what an expression depends on. Expressions have their params folded in, so only the
// text still shows them.
namespace stint {

using NameSet = std::set<std::string>;

bool uses_any_name(const Job& job, std::string_view text, const NameSet& names);

// Returns the expressions that stand within braces in the job's options, as one text.
std::string option_expressions(const Job& job);

// Names what else in a bound job depends on its count of steps, through step.total or a param. Examples are
// "kernel 'add'" and "'options'". The result is empty if nothing does. Only then are the steps done so far
// also the start of a longer job.
std::string user_of_step_count(const Job& job, const Plan& plan);

}  // namespace stint
