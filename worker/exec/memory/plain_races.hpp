#pragma once

#include <span>
#include <string_view>

#include "shared/base/signature.hpp"

namespace stint::exec {

// Guesses from words whether several work-items may store to one place without atomics. It knows a store to a
// fixed place in a kernel's buffer, and to one that was loaded from memory. A race that it misses stops the
// program after a reset, and one that it imagines costs a little time.
bool shows_plain_race(std::string_view source, std::span<const KernelDescription> kernels);

}  // namespace stint::exec
