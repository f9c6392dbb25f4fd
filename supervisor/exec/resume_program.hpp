#pragma once

#include "shared/store/run_layout.hpp"
#include "supervisor/exec/run_program.hpp"

// These functions decide whether a request starts a program anew, or goes on with the run in its folder.
namespace stint {

// Returns the program's name if its run is done. A run that is running is refused as a job's would be, so
// that `resume` is safe to start at any time.
std::optional<std::string> finished_program(const RunLayout& run);

// The request must name its folder. This refuses a run that the request can neither go on with nor replace.
bool goes_on_with_stored_run(const ExecRequest& request);

// Returns the request with its folder named. If it goes on with a stored run, it also has that run's command
// and flags, and this process has the program's working folder and search paths.
ExecRequest complete_from_folder(ExecRequest request);

}  // namespace stint
