#pragma once

#include <memory>

#include "supervisor/arrays/run_view.hpp"

// The commands that read a run learn here, and nowhere else, whether it is a job's or a program's.
namespace stint {

// A new run's folder gets its kind only after its lock, so whoever polls a run chooses again each time.
std::unique_ptr<RunView> view_of(const RunLayout& run);

// Shows the run that a checkpoint or a result lies in. Any other path is taken for the run's own folder.
std::unique_ptr<RunView> view_around(const Path& path);

// A run that cannot be read has the state `unreadable`, and its note says why.
RunStatus status_or_fault(const Path& folder);

// Returns the current folder if that is a run, or else the one run in it. Anything else is a bad-input error.
std::string only_run_here();

// Reads a run's folder, a checkpoint file or a .npy file. With `only`, the set has just that buffer, and an
// unknown name is a bad-input error. A .npy file accepts any name.
ArraySet open_arrays(const Path& path, const RunView::Only& only);

}  // namespace stint
