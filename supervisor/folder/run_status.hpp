#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shared/format/status.hpp"
#include "shared/plan/schedule.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/folder/position.hpp"

namespace stint {

// Returns the run's status, whether or not it is running. The state comes from the lock, and the position
// from the newest checkpoint.
Status read_status(const RunLayout& run);

}  // namespace stint
