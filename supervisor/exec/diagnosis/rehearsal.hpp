#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/format/status.hpp"
#include "supervisor/report/events.hpp"

// `stint check -- PROGRAM` runs the program under a real `stint exec`, and treats that as a bad day would.
namespace stint {

struct RehearsalRequest {
  std::vector<std::string> command;
  std::vector<std::string> flags;  // `exec` and `resume` get these.
  Seconds length{};                // The program first runs for this long.
  std::optional<std::uint64_t> history_bytes;
  bool keeps_output = false;  // The program's standard output goes to standard error.
};

// What was seen of one supervisor, from its start to its end.
struct Act {
  int exit_code = 0;
  Status status;
  std::vector<Event> events;
};

struct Rehearsal {
  std::string program;
  Act first;
  std::optional<Act> resumed;
  std::optional<Status> at_kill;  // A worker was killed when the run stood like this.

  std::uint64_t history_bytes = 0;
  std::uint64_t history_room = 0;
  double history_bytes_per_s = 0;
};

// Tells the user what it does as it goes. The run has a new folder in the current one, which is deleted
// afterwards. Call this before this process has started a thread.
Rehearsal rehearse(const RehearsalRequest& request);

}  // namespace stint
