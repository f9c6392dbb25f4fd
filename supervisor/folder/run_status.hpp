#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/format/status.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// A run's status, with what a RunView adds for the user.
struct RunStatus : Status {
  std::string kind;  // This is "job" or "program".
  std::string position_text;
  std::string note;
  std::string results;          // This folder holds the results of a run that is done.
  std::string resumable_text;   // This says where a resume would go on, if the run keeps count of that.
  bool buffers_may_go = false;  // The run releases buffers as it goes on.
  bool needs_producer =
      false;  // The run reads a stream, and would take the end of its input for the stream's.
  bool may_be_resumed = false;       // The run is done, but its program may have ended early.
  std::vector<std::string> command;  // Only a program's run has these two.
  std::optional<double> launch_time_left_s;
  std::map<std::string, std::optional<int>> own_keys;  // Only this kind of run has these keys under --json.
};

// Returns the status as the last supervisor wrote it. The lock decides whether it has a supervisor now.
Status last_status(const RunLayout& run);

}  // namespace stint
