#pragma once

#include <vector>

#include "shared/slicing/tuning.hpp"

// The user's state folder lists the kernels whose work-items were too long for one launch, so that finding
// that out costs an overrun only once.
namespace stint {

std::vector<LongKernel> remembered_long_kernels();
// Returns false if the list cannot be written.
bool remember_long_kernel(std::uint64_t key);

}  // namespace stint
