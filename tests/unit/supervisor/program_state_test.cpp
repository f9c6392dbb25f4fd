#include "supervisor/exec/watch/program_state.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "supervisor/exec/watch/signal_times.hpp"

namespace stint::program_state_test {
namespace {

using enum ProgramState;
using enum ProgramEvent;
using enum ProgramAction;

constexpr ProgramEnding success{0};
constexpr ProgramEnding status_3{3};
constexpr ProgramEnding crash{139, 11, false};
constexpr ProgramEnding terminated{143, 15, true};
constexpr ProgramEnding killed{137, 9, true};

struct Row {
  std::vector<ProgramState> from;
  ProgramEvent event;
  ProgramState to;
  std::vector<ProgramAction> actions;
  std::vector<ProgramEnding> endings{success, status_3, crash, terminated, killed};
};

// clang-format off
const std::vector kill_and_stop{say_why_killed, kill_program, stop_workers, go_back, sync, warn_if_unprotected};
const std::vector<Row> table{
    {{queued}, turn_came, starting, {}},
    {{queued}, stop_asked, over, {report_stop_in_queue}},
    {{starting}, started, running, {announce}},
    {{starting}, not_started, over, {close_files, report_no_start}},
    {{running}, workers_paused, paused, {pause}},
    {{paused}, pause_lifted, running, {go_on}},

    {{running, carrying_on}, signalled, interrupted, {forget_signal, note_signal, pass_on_signal}},
    {{running, carrying_on}, signalled_alone, interrupted,
     {forget_signal, take_checkpoints, retire_finished, note_coming_signal, pass_on_signal}},
    {{running, carrying_on}, stop_asked, stopping,
     {forget_signal, take_checkpoints, retire_finished, note_coming_signal, ask_program_to_end}},
    {{paused}, signalled, interrupted, {forget_signal, note_signal, pass_on_signal, end_pause}},
    {{paused}, signalled_alone, interrupted,
     {forget_signal, take_checkpoints, retire_finished, note_coming_signal, pass_on_signal, end_pause}},
    {{paused}, stop_asked, stopping,
     {forget_signal, take_checkpoints, retire_finished, note_coming_signal, ask_program_to_end, end_pause}},
    {{interrupted}, signalled, interrupted, {pass_on_signal}},
    {{interrupted}, signalled_alone, interrupted, {pass_on_signal}},
    {{interrupted}, stop_asked, stopping, {ask_program_to_end}},
    {{stopping}, signalled, stopping, {pass_on_signal}},
    {{stopping}, signalled_alone, stopping, {pass_on_signal}},

    {{interrupted}, carried_on, carrying_on, {stop_passing_on}},
    {{carrying_on}, outlived_signal, running, {forget_signal}},
    {{carrying_on}, workers_paused, paused, {forget_signal, pause}},
    {{carrying_on}, program_killed, interrupted, {}},
    {{carrying_on}, program_ended, ended,
     {release_descendants, abandon_workers, go_back, keep_contexts, warn_if_unprotected}, {success}},

    {{interrupted, carrying_on, stopping}, second_ctrl_c, stopped, kill_and_stop},
    {{interrupted, carrying_on, stopping}, stuck_in_call, stopped, kill_and_stop},
    {{stopping}, grace_passed, stopped, kill_and_stop},
    {{interrupted, stopping}, differed, stopped, kill_and_stop},
    {{interrupted, stopping}, program_ended, stopped,
     {release_descendants, stop_workers, go_back, sync, warn_if_unprotected}},
    {{stopped}, nothing, over, {report_stop}},

    {{running, carrying_on}, differed, obstructed, {note_interruption, kill_program, abandon_workers, sync}},
    {{obstructed}, may_start_anew, starting, {close_files, start_anew}},
    {{obstructed}, nothing, over, {report_difference}},
    {{paused}, differed, over,
     {note_interruption, kill_program, abandon_workers, sync, report_difference}},
    {{running, paused, carrying_on}, fell_short, over,
     {note_interruption, kill_program, abandon_workers, sync, report_shortfall}},

    {{running, paused, carrying_on}, program_ended, ended,
     {note_interruption, release_descendants, abandon_workers, warn_if_unprotected}, {success, status_3}},
    {{running, paused, carrying_on}, program_ended, ended,
     {note_interruption, kill_program, abandon_workers, warn_if_unprotected}, {crash, terminated, killed}},
    {{running, paused}, program_killed, ended,
     {note_interruption, kill_program, abandon_workers, warn_if_unprotected}},
    {{ended}, left_work, over, {retire_finished, sync, close_files, report_left_work}},
    {{ended}, program_ended, over, {close_files, remove_contexts, report_ending}, {success}},
    {{ended}, program_ended, over, {go_back_if_released, close_files, report_ending}, {status_3, crash}},
    {{ended}, program_ended, over, {go_back, sync, close_files, report_ending}, {terminated}},
    {{ended}, program_ended, over, {go_back_if_released, sync, close_files, report_ending}, {killed}},

    {{stopped, ended}, context_failed, over, {report_failure}},
    {{queued, starting, running, paused, interrupted, carrying_on, stopping, stopped, ended, obstructed}, error, over,
     {kill_program, close_files, report_error, report_failure}},
};
// clang-format on

// What the table does not list must change nothing.
ProgramStep listed_step(ProgramState state, ProgramEvent event, const ProgramEnding& ending) {
  for (const Row& row : table) {
    if (row.event == event && std::ranges::count(row.from, state) > 0 &&
        std::ranges::count(row.endings, ending.exit_code, &ProgramEnding::exit_code) > 0)
      return {row.to, row.actions};
  }
  return {state};
}

TEST(ProgramStates, FollowTheTableForEveryStateEventAndEnding) {
  for (int state = 0; state <= static_cast<int>(over); ++state) {
    for (int event = 0; event <= static_cast<int>(error); ++event) {
      for (const ProgramEnding& ending : Row().endings) {
        SCOPED_TRACE(testing::Message()
                     << "state " << state << ", event " << event << ", exit code " << ending.exit_code);
        const auto step = next_step(ProgramState{state}, ProgramEvent{event}, ending);
        const auto listed = listed_step(ProgramState{state}, ProgramEvent{event}, ending);
        EXPECT_EQ(step.state, listed.state);
        EXPECT_EQ(step.actions, listed.actions);
      }
    }
  }
}

using Arrival = SignalClock::Arrival;

Clock::time_point at(Seconds time) {
  return Clock::time_point(std::chrono::duration_cast<Clock::duration>(time + 1h));
}

SignalClock signalled_clock(Seconds grace = usual_grace) {
  SignalClock clock(grace);
  clock.note_signal(at(0s), 7);
  return clock;
}

TEST(SignalClock, OnlyACtrlCSoonAfterAnotherIsASecondOne) {
  SignalClock clock(usual_grace);
  EXPECT_EQ(clock.arrival_of({2, true, at(0s)}), Arrival::plain);
  EXPECT_EQ(clock.arrival_of({2, true, at(1ms)}), Arrival::echo);
  EXPECT_EQ(clock.arrival_of({15, false, at(2ms)}), Arrival::plain);
  EXPECT_EQ(clock.arrival_of({15, false, at(500ms)}), Arrival::plain);
  EXPECT_EQ(clock.arrival_of({2, true, at(5s)}), Arrival::plain);
  EXPECT_EQ(clock.arrival_of({2, true, at(5.3s)}), Arrival::second_ctrl_c);
}

TEST(SignalClock, ACallIsOverdueOnlyIfItBeganBeforeTheSignalAndSecondsHavePassed) {
  auto clock = signalled_clock();
  EXPECT_EQ(clock.overdue_before(at(2.9s)), std::nullopt);
  EXPECT_EQ(clock.overdue_before(at(1h)), at(0s));
  EXPECT_EQ(clock.event(interrupted, {.now = at(4s), .launches = 7, .has_overdue_call = true}),
            stuck_in_call);
  EXPECT_EQ(clock.event(running, {.now = at(4s), .launches = 7, .has_overdue_call = true}), nothing);
}

TEST(SignalClock, AProgramMayEndItsStepOrLaunchToSaveWithoutCarryingOn) {
  auto clock = signalled_clock(1s);
  EXPECT_EQ(clock.event(interrupted, {at(10s), 7}), nothing);
  EXPECT_EQ(clock.event(interrupted, {at(11s), 9}), nothing);
  EXPECT_EQ(clock.event(interrupted, {at(11.9s), 20}), nothing);
  EXPECT_EQ(clock.event(interrupted, {at(29s), 20}), nothing);
  EXPECT_EQ(clock.event(interrupted, {at(29.5s), 21}), carried_on);
}

TEST(SignalClock, APromptOrALongTimeMeansCarryingOnUnlessTheProgramHasDied) {
  auto clock = signalled_clock(1min);
  EXPECT_EQ(clock.event(interrupted, {.now = at(0s), .launches = 7, .is_at_prompt = true}), carried_on);
  EXPECT_EQ(clock.event(interrupted, {at(59s), 7}), nothing);
  EXPECT_EQ(clock.event(interrupted, {at(61s), 7}), carried_on);
  EXPECT_EQ(clock.event(interrupted, {.now = at(1h), .launches = 7, .has_died = true}), nothing);
}

TEST(SignalClock, ASignalIsForgottenOnlyOnceKernelsRunLongAfterIt) {
  auto clock = signalled_clock();
  EXPECT_EQ(clock.event(carrying_on, {at(29s), 100}), nothing);
  EXPECT_EQ(clock.event(carrying_on, {at(1h), 100}), nothing);
  EXPECT_EQ(clock.event(carrying_on, {.now = at(1h), .launches = 100, .is_within_launch = true}),
            outlived_signal);
  EXPECT_EQ(clock.event(carrying_on, {at(1h), 101}), outlived_signal);
}

TEST(SignalClock, TheGraceCountsFromTheStopWhateverFollows) {
  auto clock = signalled_clock(10s);
  clock.note_stop(at(0s));
  clock.note_signal(at(8s), 7);
  EXPECT_EQ(clock.event(stopping, {at(9.9s), 500}), nothing);
  EXPECT_EQ(clock.event(stopping, {at(10.1s), 900}), grace_passed);
}

}  // namespace
}  // namespace stint::program_state_test
