#pragma once

#include <string>

namespace stint {

// This is what Snapshot::source_state holds for a context: the driver that has done its work so far.
struct ContextDriver {
  std::string driver;  // This is the platform's name and the driver's version. It is empty in older runs.
};

}  // namespace stint
