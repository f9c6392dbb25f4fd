#pragma once

#include "shared/store/run_layout.hpp"

namespace stint {

// Asks the run's supervisor to checkpoint and exit, and waits until it has. Returns whether there was a
// supervisor.
//
// With `finish`, the run completes its step and writes its results instead. This process does that work if
// the run has no supervisor.
bool stop_run(const RunLayout& run, bool finish);

}  // namespace stint
