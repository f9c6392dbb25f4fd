#pragma once

#include <vector>

#include "worker/kernel/module.hpp"

namespace stint {

// Returns the user's kernels in a module from Module::with_own_kernels, with the types behind their
// parameters' names. It runs none of the user's code.
std::vector<KernelInfo> describe_kernels(const Device& device, const Module& module);

}  // namespace stint
