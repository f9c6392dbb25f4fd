#include "supervisor/exec/watch/program_watch.hpp"

#include <csignal>

#include "shared/platform/console.hpp"

namespace stint {
namespace {

// The program may get a signal, and begin a call because of it, this long before Stint gets that signal.
constexpr Seconds signal_lead = 20ms;
// A handler may ignore its signal while it saves, so only what the program had set beforehand counts.
constexpr Seconds between_looks_at_signals = 100ms;

bool has_bit_of(std::uint64_t signals, int number) { return ((signals >> number) & 1U) != 0; }

}  // namespace

bool ProgramWatch::has_ended(ProgramState state, const std::function<bool()>& is_serving) {
  if (!ending_) {
    ending_ = program_.ending(0s);
    if (!ending_) return false;
    ended_at_ = last_use_ = Clock::now();
    has_died_of_signal_ = state == ProgramState::interrupted || ending_->was_killed;
  }
  if (program_.have_all_ended(0s)) return true;
  if (since(ended_at_) > 1s && !std::exchange(told_of_children_, true))
    monitor_.notice(name_ +
                    " has ended. Waiting for the processes that it left, which may use OpenCL.\n"
                    "Press Ctrl-C twice to end them.");
  if (state == ProgramState::stopping || since(last_use_) < time_to_load_opencl) return false;
  last_use_ = Clock::now();
  return !is_serving() && !program_.has_opencl_loaded();
}

ProgramEvent ProgramWatch::signal_event(ProgramState state, bool is_within_launch) {
  using enum ProgramEvent;
  while (const auto signal = take_signal()) {
    const auto arrival = clock_.arrival_of(*signal);
    if (arrival == SignalClock::Arrival::echo) continue;
    if (arrival == SignalClock::Arrival::second_ctrl_c && has_signal(state)) return second_ctrl_c;
    signal_ = signal;
    return program_.was_signalled_too(*signal) ? signalled : signalled_alone;
  }
  if (state != ProgramState::stopping && !program_.have_all_ended(0s) && monitor_.requests.is_stop_asked())
    return stop_asked;
  const auto now = Clock::now();
  if (has_signal(state)) {
    return clock_.event(state, {now, place_.launches(), is_within_launch,
                                signal_ && signal_->is_ctrl_c && is_terminal_at_prompt(), is_stuck(now),
                                has_died_of_signal_, was_ignoring_});
  }
  if (!ending_ && now - asked_for_ignored_ > between_looks_at_signals) {
    ignored_signals_ = program_.ignored_signals();
    asked_for_ignored_ = now;
  }
  return nothing;
}

// A call is in the way only of a program that has been asked to end, and that would heed that.
bool ProgramWatch::is_stuck(Clock::time_point now) {
  const auto overdue = clock_.overdue_before(now);
  if (!is_asked_to_end_ || !overdue || !place_.has_call_from_before(*overdue)) return false;
  if (!ignores_in_call_)
    ignores_in_call_ =
        has_bit_of(program_.signals_ignored_around_opencl(), signal_ ? signal_->number : SIGTERM);
  return !*ignores_in_call_;
}

ProgramEvent ProgramWatch::end_event(ProgramState state, bool has_ended) const {
  using enum ProgramEvent;
  if (!ending_) return nothing;
  // A program that was not asked to end may just have finished.
  if (state == ProgramState::interrupted && has_ended && ending_->exit_code == 0 &&
      (!is_asked_to_end_ || was_ignoring_))
    return carried_on;
  if (state == ProgramState::interrupted || state == ProgramState::stopping)
    return has_ended ? program_ended : nothing;
  if (ending_->was_killed) return program_killed;
  return has_ended || ending_->signal ? program_ended : nothing;
}

void ProgramWatch::pass_on_signal(ProgramState state, bool has_come) {
  const bool is_first = state != ProgramState::interrupted && state != ProgramState::stopping;
  is_asked_to_end_ = signal_->asks_to_end || (!is_first && is_asked_to_end_);
  // A script may ignore a signal so that it can wait while its command saves.
  was_ignoring_ = (is_first || was_ignoring_) && has_bit_of(ignored_signals_, signal_->number) &&
                  has_bit_of(program_.signals_ignored_around_opencl(), signal_->number);
  note_signal_time(has_come ? signal_->time - std::chrono::duration_cast<Clock::duration>(signal_lead)
                            : Clock::now());
  program_.pass_on(*signal_, has_come);
}

void ProgramWatch::ask_to_end() {
  signal_.reset();
  is_asked_to_end_ = true;
  note_signal_time(Clock::now());
  clock_.note_stop(Clock::now());
  program_.ask_to_end();
}

void ProgramWatch::note_signal_time(Clock::time_point time) {
  clock_.note_signal(time, place_.launches());
  ignores_in_call_.reset();
  if (ending_ && since(ended_at_) < signal_delay) has_died_of_signal_ = true;
}

std::string ProgramWatch::why_killed(ProgramEvent event) const {
  switch (event) {
    case ProgramEvent::second_ctrl_c: return "at the second Ctrl-C.";
    case ProgramEvent::stuck_in_call:
      return fmt::format("which is still inside the OpenCL call that it was in {} ago, when the signal came.",
                         time_text(SignalClock::time_to_leave_call));
    case ProgramEvent::grace_passed:
      return fmt::format("which has not ended within {}.\nIf it needs longer to save, raise --grace.",
                         time_text(grace_));
    default: return "which has left its history on its way out.";
  }
}

}  // namespace stint
