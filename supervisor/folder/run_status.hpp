#pragma once

#include <map>
#include <optional>
#include <string>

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
  std::map<std::string, std::optional<int>> own_keys;  // Only this kind of run has these keys under --json.
};

// Returns the status as the last supervisor wrote it. The lock decides whether it has a supervisor now.
Status last_status(const RunLayout& run);

}  // namespace stint
