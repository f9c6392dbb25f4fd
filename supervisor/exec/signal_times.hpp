#pragma once

#include "shared/base/units.hpp"

// Stint cannot see a signal reach the program, or what the program then does. These are its guesses.
namespace stint {

// A program reacts to a signal within this time before Stint hears of that signal.
constexpr Seconds signal_delay = 250ms;
// A context's checkpoints are kept this long after its end. A script often ends because its last process has
// died, and a program that gets a signal may release its contexts on its way out. They are then the run.
constexpr Seconds kept_after_end = 1s;
// A program that is stopped has this long to tidy up before it is killed.
constexpr Seconds time_to_tidy_up = 1s;

}  // namespace stint
