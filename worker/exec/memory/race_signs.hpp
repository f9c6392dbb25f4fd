#pragma once

#include <span>
#include <vector>

#include "shared/base/program_source.hpp"
#include "shared/base/signature.hpp"

namespace stint::exec {

// Guesses from words, for each kernel, whether its result may depend on the order of its work-items. The
// signs are atomics, assembly, and a store in a kernel's buffer to a fixed place or to one that was loaded
// from memory. A sign counts for every kernel, unless it plainly stands in the body of one that nothing
// calls.
//
// A race that this misses stops the program after a reset, and one that it imagines costs a little time.
std::vector<bool> kernels_that_may_race(std::span<const ProgramSource> sources,
                                        std::span<const KernelDescription> kernels);

}  // namespace stint::exec
