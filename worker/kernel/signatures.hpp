#pragma once

#include <vector>

#include "shared/base/signature.hpp"
#include "worker/kernel/compiler.hpp"

namespace stint {

// Asks the driver about each kernel of an executable, and about its parameters.
std::vector<KernelDescription> read_signatures(const Build& build);

// Whether the signature says that the kernel only reads what the parameter leads to.
bool is_read_only(const Parameter& parameter);

}  // namespace stint
