#pragma once

#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"

namespace stint {

// Returns a commented job file with a stage for each kernel, in the source's order. It is valid as it stands.
std::string job_template(const Path& source, const std::string& options, const ProgramSource& program,
                         std::vector<KernelInfo> kernels);

}  // namespace stint
