#pragma once

#include <cstdint>

namespace stint {

// Returns the machine's memory, or on Linux the limit of this process's container or batch job if that is
// less.
std::uint64_t usable_memory_bytes();

}  // namespace stint
