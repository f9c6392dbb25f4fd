#pragma once

#include <optional>
#include <string>

#include "supervisor/job/folder/parts.hpp"

// A run that has finished may lose its last checkpoint, to damage or to a power cut. Its manifest keeps that
// checkpoint's header, so the run still knows how far it had come.
namespace stint {

// Returns the header of the checkpoint that the results were made from, unless `newest` has come as far.
std::optional<Checkpoint> lost_checkpoint(const RunLayout& run, const std::optional<Checkpoint>& newest);

// Returns the header of the furthest checkpoint that a whole run has had, if any is known.
std::optional<Checkpoint> furthest_header(const RunLayout& run, const Plan& plan);
// Returns the same one's snapshot, for a run that is to go on. Having no checkpoint left is a storage error.
Snapshot furthest_snapshot(const RunLayout& run, const Plan& plan);

// Returns what to tell the user while a run does the lost work again, and otherwise nothing.
std::string lost_work_note(const RunLayout& run, const Plan& plan);

}  // namespace stint
