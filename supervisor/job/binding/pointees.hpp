#pragma once

#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"

namespace stint {

// Throws a bad-input error if a buffer's size or rows do not fit the vector, array or struct that the
// kernel's pointer points to.
void check_pointees(const Plan& plan, const Stage& stage, const KernelInfo& kernel, Variables variables);

}  // namespace stint
