#pragma once

#include "shared/base/vocabulary.hpp"
#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"

namespace stint {

// The answer rests on what the driver reports about the kernel.
bool uses_local_memory(const KernelInfo& kernel);

// Returns the work-group size for a stage that has no `local`. A kernel whose items may work together gets
// one fixed size. For any other kernel the result is empty. The worker then groups the items freely, and each
// item sees itself as a group of one.
std::vector<Expression> unstated_local(const Stage& stage, const KernelInfo& kernel, const Vocabulary& words);
// Tells the user which size that is.
std::string fixed_group_notice(const Stage& stage);

}  // namespace stint
