#pragma once

#include <optional>
#include <string>

#include "shared/base/error.hpp"
#include "shared/format/settings.hpp"
#include "shared/journal/stored/program_run.hpp"

namespace stint {

// The lower exit codes belong to the program, so `stint exec` has those of env and timeout.
constexpr ExitCode exec_failed{125};
constexpr ExitCode program_cannot_run{126};
constexpr ExitCode program_not_found{127};

struct ExecRequest {
  ProgramRun program;
  std::optional<std::string> folder;
  Settings settings;
  std::optional<Seconds> stop_after;
  bool fresh = false;
  bool quiet = false;
  bool queue = false;
  bool ignores_padding = false;  // This holds for one resume, so it is not stored.
  bool resumes = false;          // The folder holds this program's run, which must go on.
  bool runs_elsewhere = false;   // Its working folder is neither the user's, nor one that holds the run.
  // The run is for `stint check`. It says nothing, is not listed, and can be resumed after its end.
  bool is_rehearsal = false;
};

// Runs a program with Stint as its OpenCL driver, and returns the code to exit with. Call it before this
// process has started a thread.
ExitCode run_program(const ExecRequest& request);

}  // namespace stint
