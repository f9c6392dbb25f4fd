#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/format/status.hpp"

// These functions keep and show a run's table of kernels.
namespace stint {

// Adds a record to the one of its name, and returns that. A program may make up names without end, so the
// later ones share a row.
const KernelRecord& add_to_kernels(std::vector<KernelRecord>& kernels, const KernelRecord& more);

// Returns the run's kernels, the one with the longest launch first, with each reason in its final words.
std::vector<KernelRecord> kernels_to_show(const Status& status);
// Returns whether a slice took so long that a little more would have met the watchdog.
bool came_near_limit(const KernelRecord& kernel, std::optional<double> watchdog_s);
// Returns whether the run has had trouble that the table may explain.
bool had_kernel_trouble(const Status& status);
// This is empty before the first launch.
std::string kernel_table(const Status& status);

}  // namespace stint
