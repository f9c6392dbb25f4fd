#pragma once

#include <string>

#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"

// These functions judge whether a stage stays within its buffers.
namespace stint {

// Throws a bad-input error if a buffer's size or rows do not fit the vector, array or struct that the
// kernel's pointer points to.
void check_pointees(const Plan& plan, const Stage& stage, const KernelInfo& kernel, Variables variables);

// Throws a bad-input error if the stage's range can run past the end of a tile and nothing tells its kernel
// where to stop. The plan must have tiles. Returns a notice if the range is only suspicious.
std::string check_tile_range(const Plan& plan, const Stage& stage, const Variables& variables);

}  // namespace stint
