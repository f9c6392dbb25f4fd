#pragma once

#include <vector>

#include "shared/store/run_layout.hpp"

// The user's state folder notes where each of the user's runs is, in a file for each run.
namespace stint {

// A run goes on without this note, so a failure to write it is ignored.
void remember_run(const RunLayout& run);

// Returns the runs' folders in order, and forgets those that have gone.
std::vector<Path> known_runs();

}  // namespace stint
