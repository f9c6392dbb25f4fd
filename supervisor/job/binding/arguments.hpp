#pragma once

#include <vector>

#include "shared/slicing/device_info.hpp"
#include "supervisor/job/job_file/draft.hpp"

namespace stint {

// Gives each of a kernel's parameters its argument from one [[stage]], and checks that their types agree.
std::vector<Argument> bind_arguments(Draft& draft, const Entry& stage, const KernelInfo& kernel);

}  // namespace stint
