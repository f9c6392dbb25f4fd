#pragma once

#include <span>
#include <vector>

#include "shared/base/program_source.hpp"
#include "shared/base/signature.hpp"

namespace stint::exec {

// Returns for each kernel whether its text plainly shows that a work-item keeps to its own elements: it uses
// each buffer that it may write only as `buffer[get_global_id(0)]`, or with a variable that holds that id.
// Any doubt gives false, which costs only speed.
//
// The sources must include no files, and the kernels must have had mark_lost_const().
std::vector<bool> keep_to_own_elements(std::span<const ProgramSource> sources,
                                       std::span<const KernelDescription> kernels);

}  // namespace stint::exec
