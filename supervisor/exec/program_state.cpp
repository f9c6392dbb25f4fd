#include "supervisor/exec/program_state.hpp"

namespace stint {

ProgramStep next_step(ProgramState state, ProgramEvent event, const ProgramEnding& ending) {
  using enum ProgramState;
  using enum ProgramEvent;
  using enum ProgramAction;
  const bool is_live = state == running || state == paused;

  if (state == over) return {over};
  if (event == error) return {over, {kill_program, close_files, report_error, report_failure}};
  if (state == queued && event == turn_came) return {starting};
  if (state == queued && event == stop_asked) return {over, {report_stop_in_queue}};
  if (state == starting && event == started) return {running, {announce}};
  if (state == starting && event == not_started) return {over, {close_files, report_no_start}};
  if (state == running && event == workers_paused) return {paused, {pause}};
  if (state == paused && event == pause_lifted) return {running, {go_on}};

  if (is_live && (event == signalled || event == stop_asked))
    return {stopping, {note_interruption, stop_workers, ask_program_to_end}};
  // Without a signal, the program has noticed nothing, so all that it did before the checkpoint stands.
  if (state == stopping && (event == signalled || event == nothing)) {
    return {stopped,
            {event == signalled ? go_back : retire_finished, sync, wait_for_program, kill_program,
             warn_if_unprotected}};
  }
  if (state == stopped && event == nothing) return {over, {report_stop}};

  // The contexts that have gone on may have been given changed input too, so they get no last checkpoint.
  if (is_live && (event == differed || event == fell_short)) {
    return {over,
            {note_interruption, kill_program, abandon_workers, sync,
             event == differed ? report_difference : report_shortfall}};
  }

  if (is_live && event == program_ended) {
    return {ended,
            {note_interruption, ending.signal ? kill_program : release_descendants, abandon_workers,
             warn_if_unprotected}};
  }
  if (state == ended && event == program_ended) {
    if (ending.exit_code == 0) return {over, {close_files, remove_contexts, report_ending}};
    if (!ending.was_killed) return {over, {go_back_if_released, close_files, report_ending}};
    // A program can handle any signal but SIGKILL, and then raise it again.
    const bool was_outright = ending.exit_code == 128 + 9;
    return {over, {was_outright ? go_back_if_released : go_back, sync, close_files, report_ending}};
  }
  if ((state == stopped || state == ended) && event == context_failed) return {over, {report_failure}};
  return {state};
}

}  // namespace stint
