#pragma once

#include <functional>
#include <optional>

#include "shared/format/settings.hpp"
#include "shared/journal/stored/program_run.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/session/session.hpp"

// These functions fill and empty the folder of a program's run. They delete only Stint's own files.
namespace stint {

// Makes the folder if it is missing, and locks it. It refuses a folder in which a new run would destroy a
// job's run or the user's files.
void claim_exec_folder(const RunLayout& run, Session& session);
// Readies the folder of a run that has begun for its next supervisor.
void reopen_exec_folder(const RunLayout& run, const ProgramRun& program, const Settings& settings);
// Replaces whatever run the folder holds by one that has not started. Returns where the user's files from
// among the contexts now are, if there were any.
std::optional<Path> reset_exec_folder(const RunLayout& run, const ProgramRun& program,
                                      const Settings& settings);

using RemoveFile = std::function<void(const Path&)>;
void remove_checkpoints(const Path& context_folder, const RemoveFile& remove = remove_file);
enum class Keep { nothing, history, history_and_checkpoints };
void remove_context(const Path& folder, Keep keep = Keep::nothing, const RemoveFile& remove = remove_file);
// Removes the bulk of a run, and leaves its record.
void remove_contexts(const RunLayout& run, const RemoveFile& remove = remove_file);
// Leaves the folder itself, which can only go once its lock is closed.
void remove_exec_folder(const RunLayout& run, bool with_its_lock);

}  // namespace stint
