#pragma once

#include <cstdint>

namespace stint {

// What the size of its work-groups means to a kernel. Checkpoints store these numbers.
enum class GroupUse : std::uint8_t {
  unknown = 0,
  none = 1,
  asks = 2,        // It calls work-item functions about its group, but each item works alone.
  cooperates = 3,  // Its items may work together, or the compiler could not rule that out.
};

}  // namespace stint
