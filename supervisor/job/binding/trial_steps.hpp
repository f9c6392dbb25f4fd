#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"

namespace stint {

// Tries a bound plan's expressions on step `first`, on the last step and on every row of a table between
// them, so that few mistakes wait for the run. `kernels` has one for each stage, or none if no device is at
// hand. With kernels, it also notes in each stage whether its buffers fit the kernel.
// Returns notices for the user.
std::set<std::string> try_steps(Plan& plan, std::span<const std::byte> table,
                                const std::vector<const KernelInfo*>& kernels, std::uint64_t first = 0);

}  // namespace stint
