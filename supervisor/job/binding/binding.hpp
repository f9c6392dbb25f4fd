#pragma once

#include <vector>

#include "shared/slicing/device_info.hpp"
#include "supervisor/job/job_file/draft.hpp"

namespace stint {

// Completes a draft's plan from its kernels' signatures: the stages, and each buffer's role.
Plan bind_plan(Draft& draft, const std::vector<KernelInfo>& kernels);

}  // namespace stint
