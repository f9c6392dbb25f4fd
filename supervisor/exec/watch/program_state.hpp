#pragma once

#include <vector>

#include "shared/platform/program_process.hpp"

// A program's run as a state machine. ProgramWatch finds most events, and run_program.cpp performs the
// actions.
namespace stint {

enum class ProgramState {
  queued,
  starting,
  running,
  paused,
  interrupted,  // The program has had a signal, and may be on its way out. Its device goes on working.
  carrying_on,  // It seems not to be, but a checkpoint from before the signal is still kept.
  stopping,     // Stint has asked it to end, and its grace is running.
  stopped,      // It has ended after a signal, and its workers are gone.
  ended,        // It has ended without being stopped, and its workers are gone.
  obstructed,   // It was resumed and could not go on, so it has been ended, and its workers are gone.
  over,
};

inline bool has_signal(ProgramState state) {
  return state >= ProgramState::interrupted && state <= ProgramState::stopping;
}

enum class ProgramEvent {
  nothing,
  turn_came,
  started,
  not_started,
  workers_paused,
  pause_lifted,
  signalled,        // Stint and the program have both had Ctrl-C or another stop signal.
  signalled_alone,  // Only Stint has.
  stop_asked,       // by `stint stop` or --stop-after
  // SignalClock finds these five.
  second_ctrl_c,
  stuck_in_call,
  grace_passed,
  carried_on,
  outlived_signal,
  differed,        // A resumed program does not do what its history holds.
  may_start_anew,  // The obstructed program can start again without any history.
  fell_short,      // A resumed program has ended before it has caught up.
  program_killed,  // Some of its processes may live.
  program_ended,   // No process is left that Stint waits for.
  left_work,       // The program has exited 0, but one of its processes has failed or was killed.
  context_failed,
  error,  // Stint itself cannot go on.
};

// clang-format off
enum class ProgramAction {
  announce, pause, go_on, end_pause,
  pass_on_signal, ask_program_to_end, stop_passing_on, kill_program, release_descendants,
  // ContextPool does these, and its header says what they mean.
  note_signal, take_checkpoints, note_coming_signal, forget_signal, note_interruption,
  stop_workers, abandon_workers, retire_finished, go_back, go_back_if_released, sync,
  // The rest concern the folder and the user.
  close_files, start_anew, remove_contexts, keep_contexts, warn_if_unprotected, say_why_killed,
  report_stop_in_queue, report_no_start, report_stop, report_difference, report_shortfall, report_ending,
  report_left_work,
  report_error, report_failure,
};
// clang-format on

struct ProgramStep {
  ProgramState state;
  std::vector<ProgramAction> actions;  // They are to be performed in this order.
};

// A program can handle any signal but SIGKILL, and then raise it again.
inline bool may_have_tidied_up(const ProgramEnding& ending) {
  return ending.was_killed && ending.exit_code != 128 + 9;
}

// An event that means nothing in a state leaves it as it is. `ending` matters only for `program_ended`.
ProgramStep next_step(ProgramState state, ProgramEvent event, const ProgramEnding& ending);

}  // namespace stint
