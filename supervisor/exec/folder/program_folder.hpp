#pragma once

#include <map>

#include "shared/format/status.hpp"
#include "shared/journal/history.hpp"
#include "shared/journal/stored/program_run.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/folder/slot_files.hpp"

// These functions read the folder of a program's run, which has one sequence of checkpoints for each OpenCL
// context. Contexts come and go while the program runs.
namespace stint {

// Returns the program's file name, for messages.
std::string program_name(const ProgramRun& program);

// Returns the folder of each context, by its number.
std::map<std::uint32_t, Path> context_folders(const RunLayout& run);
Path context_checkpoints(const Path& context_folder);
// Libraries make contexts only to ask about devices, and those leave nothing to resume.
bool has_had_commands(const Path& context_folder);
// Returns whether any context has had commands, so that there is work to lose.
bool holds_work(const RunLayout& run);
// While this file exists, a run that is done can still be resumed: a signal may have made its program end
// early.
Path early_end_mark(const RunLayout& run);
// This file says that a history may end before its newest checkpoints, because it had no room.
Path short_history_mark(const RunLayout& run);
// Throws a storage error that names the history's file, unless its sound part reaches the checkpoint.
void require_history_for(const Stored& stored, const Path& file, const journal::HistoryExtent& extent);
std::string context_fingerprint(const ProgramRun& program, std::uint32_t context);
// Returns the number in that fingerprint, or nothing for the checkpoint of a job.
std::optional<std::uint32_t> context_of(const Checkpoint& checkpoint);

// The progress is that of the launch under way, if there is one. The steps are the commands that are done.
Position context_position(const Cursor& cursor);
// Returns words such as "after 5 commands and 20.0% of a launch", or "at the start".
std::string resume_place_text(const Position& position);

}  // namespace stint
