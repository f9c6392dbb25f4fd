#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "shared/format/checkpoint.hpp"
#include "shared/format/kernel_record.hpp"

namespace stint {

// A run is `interrupted` if it was killed. Only the list of runs has `unreadable`.
enum class RunState { queued, running, paused, stopped, interrupted, failed, done, unreadable };
// These words are stored and printed, so they never change.
constexpr std::array run_state_words{"queued",      "running", "paused", "stopped",
                                     "interrupted", "failed",  "done",   "unreadable"};

inline std::string to_text(RunState state) { return run_state_words.at(static_cast<std::size_t>(state)); }

struct Position {
  std::optional<double> progress;
  std::uint64_t steps_done = 0;
  std::optional<std::uint64_t> rows_done;  // Only a tiled job has this.
};

// The rates are averages over about the last half minute.
struct Rates {
  std::optional<double> progress_per_s;
  std::optional<double> steps_per_s;
  std::optional<double> rows_per_s;
  std::optional<double> time_left_s;
};

// A launch whose work-items stop inside their loops.
struct LongLaunch {
  std::string kernel;
  double time_s = 0;  // It has run for this long on the device.

  bool operator==(const LongLaunch&) const = default;
};

// The supervisor keeps this in status.stint, with the position that its workers are at.
struct Status {
  RunState state = RunState::interrupted;
  std::string job;
  std::string device;
  Position position;
  Rates rates;
  Counters counters;
  std::optional<double> checkpoint_time;
  double checkpoint_interval_s = 1;
  std::uint64_t rows_received = 0;
  std::optional<std::string> last_failure;
  std::optional<double> failure_time;  // The run ended with the state `failed` then.
  std::vector<int> worker_pids;
  std::optional<int> program_pid;
  // Only a program's run has these two. A resume would get this far without a device, and a short history
  // means that a stop would not bring that up to date.
  std::optional<Position> resumable;
  bool history_is_short = false;
  std::vector<KernelRecord> kernels;
  std::optional<double> watchdog_s;  // This is the shortest limit of the devices that the run has used.
  bool stopped_by_system = false;    // The state is `stopped`, but through a shutdown or its like.
  bool is_inside_program = false;    // A program under `stint exec` has started this supervisor.
  std::optional<LongLaunch> long_launch;

  [[nodiscard]] bool has_supervisor() const {
    return state == RunState::running || state == RunState::paused || state == RunState::queued;
  }
};

}  // namespace stint
