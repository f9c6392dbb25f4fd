#pragma once

#include "shared/format/checkpoint.hpp"
#include "shared/plan/plan.hpp"

namespace stint {

// Returns how many elements of buffers one stage may read.
std::uint64_t most_elements_read(const Plan& plan);

// Returns where a job's writable buffers lie in a slot. `tile_rows` is 0 between tiles.
SlotLayout slot_layout(const Plan& plan, std::uint64_t tile_rows);

}  // namespace stint
