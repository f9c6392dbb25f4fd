#pragma once

#include "shared/store/run_layout.hpp"

// These functions ask a run's supervisor, which is another process, to pause, to go on and to end.
namespace stint {

// Makes the file `request`, which asks to stop, to finish or to pause. Returns once the supervisor has ended,
// or has paused and has no worker left.
void ask_supervisor(const RunLayout& run, const Path& request);

// Returns true once a paused run is going on again. Returns false if nobody has paused this run, or its
// supervisor has ended.
bool unpause_run(const RunLayout& run);

}  // namespace stint
