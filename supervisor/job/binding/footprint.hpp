#pragma once

#include <optional>

#include "shared/plan/job_tuning.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/slicing/device_info.hpp"

namespace stint {

// Lays a plan out in a device's memory, or in `allowed` bytes of it. What does not fit is a bad-input error
// that gives the sizes and the remedy. Pure.
Footprint fit_to_device(const Plan& plan, const Schedule& schedule, const DeviceInfo& device,
                        std::optional<std::uint64_t> allowed, std::uint64_t least_tile_rows = 1);

// Returns the device memory that the plan takes with the smallest tile and no copy for checkpoints.
std::uint64_t least_memory(const Plan& plan, const DeviceInfo& device);

}  // namespace stint
