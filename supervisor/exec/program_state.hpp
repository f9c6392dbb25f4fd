#pragma once

#include <vector>

#include "shared/platform/program_process.hpp"

// A program's run as a state machine. run_program.cpp finds the events, and performs the actions.
namespace stint {

enum class ProgramState {
  queued,
  starting,
  running,
  paused,
  stopping,  // The workers have ended at a checkpoint, and the program has been asked to end.
  stopped,   // The program is gone too.
  ended,     // The program has ended without being stopped, and its workers are gone.
  over,
};

enum class ProgramEvent {
  nothing,
  turn_came,
  started,
  not_started,
  workers_paused,
  pause_lifted,
  signalled,   // Stint has had Ctrl-C or another stop signal, which the program may have had too.
  stop_asked,  // by `stint stop` or --stop-after
  differed,    // A resumed program does not do what its history holds.
  fell_short,  // A resumed program has ended before it has caught up.
  program_ended,
  context_failed,
  error,  // Stint itself cannot go on.
};

// clang-format off
enum class ProgramAction {
  announce, pause, go_on,
  ask_program_to_end, wait_for_program, kill_program, release_descendants,
  // ContextPool does these, and its header says what they mean.
  note_interruption, stop_workers, abandon_workers, retire_finished, go_back, go_back_if_released, sync,
  // The rest concern the folder and the user.
  close_files, remove_contexts, warn_if_unprotected,
  report_stop_in_queue, report_no_start, report_stop, report_difference, report_shortfall, report_ending,
  report_error, report_failure,
};
// clang-format on

struct ProgramStep {
  ProgramState state;
  std::vector<ProgramAction> actions;  // They are to be performed in this order.
};

// An event that means nothing in a state leaves it as it is. `ending` matters only for `program_ended`.
ProgramStep next_step(ProgramState state, ProgramEvent event, const ProgramEnding& ending);

}  // namespace stint
