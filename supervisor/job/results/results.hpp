#pragma once

#include <span>
#include <string>

#include "shared/plan/stored/manifest.hpp"
#include "supervisor/folder/held_files.hpp"
#include "supervisor/job/folder/parts.hpp"

namespace stint {

// Throws a storage error unless the file is as it was written.
void check_file(const Path& file, const Manifest::Covered& covered);

// Returns a line that names the results which hold NaN or infinity, or nothing if none does.
std::string non_finite_warning(const RunLayout& run);

// Makes a part's row files, and takes the disk space for as many rows as are known to come.
void reserve_row_files(const RunLayout& run, const Plan& plan, bool reserve_space = true);
// Takes the disk space for the results that are written at the end. With `from_parts`, all results are
// written then.
void reserve_results(const RunLayout& run, const Plan& plan, bool from_parts);

// Writes and flushes the results, and then makes them all appear at once, in place of any earlier ones. It
// can be interrupted and repeated. Returns false if another program held them for longer than `patience`.
// `when_written` is called before they appear, so that the last checkpoint can be flushed while they are
// written.
bool publish_results(const RunLayout& run, const Plan& whole, std::span<const Part> parts,
                     const Patience& patience = {}, const std::function<void()>& when_written = {});
// Lets a finished run go on. Its results stay as they are, so its row files are copied.
void reopen_results(const RunLayout& run, const Plan& plan, const Patience& patience);
void remove_saved_buffers(const Path& folder, const Plan& plan);
// Deletes the results that new ones have replaced, and moves the user's files among them back to results/.
void discard_old_results(const RunLayout& run, const Plan& plan);

}  // namespace stint
