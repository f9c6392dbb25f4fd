#pragma once

#include <span>

#include "shared/format/status.hpp"
#include "shared/plan/schedule.hpp"
#include "supervisor/job/folder/parts.hpp"

namespace stint {

// Returns how far a job has come at that cursor.
Position position_of(const Plan& plan, const Schedule& schedule, const Cursor& at);
// Returns how far a whole run has come, by its parts' checkpoints.
Position position_of(std::span<const Part> parts);
// Adds up the positions of a run's local shards.
Position combined(std::span<const std::pair<Shard, Position>> shards);

// Returns a text such as "41.5%, 830 steps done".
std::string to_text(const Position& position);

// Returns a note if a run has another number of steps than its job file, and an empty text otherwise.
// `ended_after` is the number of steps that a finished run has done, unless `until` or `while` ended it.
std::string step_count_note(const Plan& plan, std::optional<std::uint64_t> ended_after);
// Counts a run's changes, including any that its checkpoint has had and whose files are lost.
std::uint64_t changes_made(const RunLayout& run, const Plan& plan);

// Says why the files in results/ are not the job's results. The text is empty if they are.
std::string results_note(const RunLayout& run, const Plan& plan);

}  // namespace stint
