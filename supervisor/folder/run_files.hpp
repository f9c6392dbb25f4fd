#pragma once

#include <vector>

#include "shared/store/file_lock.hpp"
#include "shared/store/run_layout.hpp"

// These functions say who may write in a run's folder, and which of its files are Stint's.
namespace stint {

// Makes the folder if it is missing. Throws with ExitCode::locked if another supervisor has the run.
FileLock lock_run(const RunLayout& run);

// The files at the top of a run's folder, but for the locks and exec.stint, in the order in which to delete
// them.
std::vector<Path> own_files(const RunLayout& run);

// The folders in which Stint keeps a run's data, of either kind of run.
std::vector<Path> own_folders(const RunLayout& run);
// Returns how much of the disk those files and folders take, with the copies that Stint has set aside.
std::uint64_t run_bytes(const RunLayout& run);
// Returns whether the folder holds a run of either kind, or the results of one.
bool holds_run(const RunLayout& run);

// Returns whether `file` is one of `paths`, or lies in one of them.
bool lies_in(const Path& file, const std::vector<Path>& paths);

}  // namespace stint
