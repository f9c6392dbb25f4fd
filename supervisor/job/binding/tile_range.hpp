#pragma once

#include <string>

#include "shared/plan/plan.hpp"

namespace stint {

// Throws a bad-input error if the stage's range can run past the end of a tile and nothing tells its kernel
// where to stop. The plan must have tiles. Returns a notice if the range is only suspicious.
std::string check_tile_range(const Plan& plan, const Stage& stage, const Variables& variables);

}  // namespace stint
