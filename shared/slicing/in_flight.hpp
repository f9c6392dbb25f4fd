#pragma once

#include <string>

#include "shared/slicing/cursor.hpp"

namespace stint {

// Describes the work that is on the device. After a failure, the cause may lie in this work.
struct InFlight {
  Cursor from;
  Cursor to;
  std::uint64_t launches = 0;
  std::uint64_t most_work = 0;  // The largest of the launches has this much work.

  // The other fields describe the oldest launch.
  Cursor first;
  std::uint64_t first_end = 0;
  bool minimal = false;          // It is one work-group, and nothing else is in flight.
  std::string where;             // This gives the ids of a minimal launch's items, for messages.
  std::uint64_t layer = 0;       // This many items would give each compute unit one of its work-groups.
  std::string kernel;            // The source gives its name, if the cursor does not tell.
  std::uint64_t kernel_key = 0;  // See RewrittenKernel.
};

}  // namespace stint
