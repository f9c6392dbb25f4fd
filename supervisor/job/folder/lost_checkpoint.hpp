#pragma once

#include <optional>

#include "supervisor/job/folder/parts.hpp"

// A run that has finished may lose its last checkpoint, to damage or to a power cut. Its manifest keeps that
// checkpoint's header, so the run still knows how far it had come.
namespace stint {

// Returns the header of the checkpoint that the results were made from, if `newest` comes before it.
std::optional<Checkpoint> lost_checkpoint(const RunLayout& run, const Checkpoint& newest);

// Returns the furthest point that a whole run has reached. Its payloads may be lost.
Snapshot furthest_snapshot(const RunLayout& run, const Plan& plan);

}  // namespace stint
