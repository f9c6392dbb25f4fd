#pragma once

#include <string>
#include <vector>

#include "shared/journal/stored/program_run.hpp"

// These functions let a resume start the same program with the same libraries, from any terminal.
namespace stint {

// Stores where the program lies, and the variables that are lists of folders. Others may hold secrets.
void note_search_paths(ProgramRun& program);
// Gives this process the stored variables, so that the program and the workers inherit them. It does nothing
// and returns false if the stored program is not there. Call it before this process has started a thread.
bool restore_search_paths(const ProgramRun& program);
// Returns the command, with the program's full path if its first word would now start another.
std::vector<std::string> command_to_start(const ProgramRun& program);

}  // namespace stint
