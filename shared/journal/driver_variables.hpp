#pragma once

#include <array>

namespace stint::journal {

// These variables change what a driver compiles, so work that was done under other values must not go on.
constexpr std::array build_variables{"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                                     "AMD_OCL_BUILD_OPTIONS_APPEND"};

}  // namespace stint::journal
