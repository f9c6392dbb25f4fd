#pragma once

#include <string>

#include "shared/format/checkpoint.hpp"
#include "shared/plan/plan.hpp"
#include "shared/store/run_layout.hpp"

// These are the closing messages of a run. They say how it stands, and what to type next.
namespace stint {

std::string done_summary(const RunLayout& run, const Plan& plan, const Counters& counters);
std::string stopped_summary(const RunLayout& run, const Plan& plan);

}  // namespace stint
