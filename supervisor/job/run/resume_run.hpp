#pragma once

#include <optional>
#include <string>
#include <vector>

#include "supervisor/job/run/run_session.hpp"

namespace stint {

struct ResumeRequest {
  RunLayout run;
  Settings settings;                   // These override the settings that the run last used.
  std::vector<std::string> inputs;     // Each is a NAME=FILE that says where the same data is now.
  std::optional<std::uint64_t> steps;  // This raises the count of steps.
  bool more_rows = false;              // A finished run takes more rows of its stream.
  Invocation invocation;
};

// Runs the stored job from its newest checkpoint, until it is done or stopped.
ExitCode resume_run(const ResumeRequest& request);

// Has the run complete its step and write its results. This process does that if the run has no supervisor.
void finish_run(const RunLayout& run);

}  // namespace stint
