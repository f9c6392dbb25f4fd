#include "supervisor/exec/watch/program_state.hpp"

namespace stint {

namespace {

ProgramStep step_at_signal(ProgramState state, ProgramEvent event) {
  using enum ProgramState;
  using enum ProgramAction;
  const bool is_stop = event == ProgramEvent::stop_asked;
  if (state == stopping && is_stop) return {stopping};
  ProgramStep step{is_stop || state == stopping ? stopping : interrupted};
  // A resumed program will not repeat what it does on its way out, so the run must keep a checkpoint from
  // before that. Where the signal is still to come, Stint can take one first, and no work is lost.
  if (state != interrupted && state != stopping) {
    step.actions = event == ProgramEvent::signalled
                       ? std::vector{forget_signal, note_signal}
                       : std::vector{forget_signal, take_checkpoints, retire_finished, note_coming_signal};
  }
  step.actions.push_back(is_stop ? ask_program_to_end : pass_on_signal);
  // The program may need its device in order to save.
  if (state == paused) step.actions.push_back(end_pause);
  return step;
}

}  // namespace

ProgramStep next_step(ProgramState state, ProgramEvent event, const ProgramEnding& ending) {
  using enum ProgramState;
  using enum ProgramEvent;
  using enum ProgramAction;
  const bool is_on_its_way_out = state == interrupted || state == stopping;
  const bool is_live = state == running || state == paused || state == carrying_on;

  if (state == over) return {over};
  if (event == error) return {over, {kill_program, close_files, report_error, report_failure}};
  if (state == queued && event == turn_came) return {starting};
  if (state == queued && event == stop_asked) return {over, {report_stop_in_queue}};
  if (state == starting && event == started) return {running, {announce}};
  if (state == starting && event == not_started) return {over, {close_files, report_no_start}};
  if (state == running && event == workers_paused) return {paused, {pause}};
  if (state == paused && event == pause_lifted) return {running, {go_on}};

  if ((is_live || is_on_its_way_out) &&
      (event == signalled || event == signalled_alone || event == stop_asked))
    return step_at_signal(state, event);
  if (state == interrupted && event == carried_on) return {carrying_on, {stop_passing_on}};
  if (state == carrying_on && event == outlived_signal) return {running, {forget_signal}};
  if (state == carrying_on && event == workers_paused) return {paused, {forget_signal, pause}};
  // A program may handle a signal at length, and then raise it again.
  if (state == carrying_on && event == program_killed) return {interrupted};

  const bool must_kill = (has_signal(state) && (event == second_ctrl_c || event == stuck_in_call)) ||
                         (state == stopping && event == grace_passed) ||
                         (is_on_its_way_out && event == differed);
  if (must_kill)
    return {stopped, {say_why_killed, kill_program, stop_workers, go_back, sync, warn_if_unprotected}};
  if (is_on_its_way_out && event == program_ended)
    return {stopped, {release_descendants, stop_workers, go_back, sync, warn_if_unprotected}};
  if (state == stopped && event == nothing) return {over, {report_stop}};

  // The contexts that have gone on may have been given changed input too, so they get no last checkpoint.
  if (is_live && state != paused && event == differed)
    return {obstructed, {note_interruption, kill_program, abandon_workers, sync}};
  if (state == obstructed && event == may_start_anew) return {starting, {close_files, start_anew}};
  if (state == obstructed && event == nothing) return {over, {report_difference}};
  if (is_live && (event == differed || event == fell_short)) {
    return {over,
            {note_interruption, kill_program, abandon_workers, sync,
             event == differed ? report_difference : report_shortfall}};
  }

  // The program may have ended early after all, so what it did before the signal is not deleted.
  if (state == carrying_on && event == program_ended && ending.exit_code == 0) {
    return {ended, {release_descendants, abandon_workers, go_back, keep_contexts, warn_if_unprotected}};
  }
  if (is_live && (event == program_ended || event == program_killed)) {
    return {ended,
            {note_interruption, ending.signal || event == program_killed ? kill_program : release_descendants,
             abandon_workers, warn_if_unprotected}};
  }
  if (state == ended && event == left_work)
    return {over, {retire_finished, sync, close_files, report_left_work}};
  if (state == ended && event == program_ended) {
    if (ending.exit_code == 0) return {over, {close_files, remove_contexts, report_ending}};
    if (!ending.was_killed) return {over, {go_back_if_released, close_files, report_ending}};
    return {over,
            {may_have_tidied_up(ending) ? go_back : go_back_if_released, sync, close_files, report_ending}};
  }
  if ((state == stopped || state == ended) && event == context_failed) return {over, {report_failure}};
  return {state};
}

}  // namespace stint
