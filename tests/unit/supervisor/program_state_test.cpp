#include "supervisor/exec/program_state.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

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
const std::vector<Row> table{
    {{queued}, turn_came, starting, {}},
    {{queued}, stop_asked, over, {report_stop_in_queue}},
    {{starting}, started, running, {announce}},
    {{starting}, not_started, over, {close_files, report_no_start}},
    {{running}, workers_paused, paused, {pause}},
    {{paused}, pause_lifted, running, {go_on}},

    {{running, paused}, signalled, stopping, {note_interruption, stop_workers, ask_program_to_end}},
    {{running, paused}, stop_asked, stopping, {note_interruption, stop_workers, ask_program_to_end}},
    {{stopping}, signalled, stopped, {go_back, sync, wait_for_program, kill_program, warn_if_unprotected}},
    {{stopping}, nothing, stopped,
     {retire_finished, sync, wait_for_program, kill_program, warn_if_unprotected}},
    {{stopped}, nothing, over, {report_stop}},

    {{running, paused}, differed, over,
     {note_interruption, kill_program, abandon_workers, sync, report_difference}},
    {{running, paused}, fell_short, over,
     {note_interruption, kill_program, abandon_workers, sync, report_shortfall}},

    {{running, paused}, program_ended, ended,
     {note_interruption, release_descendants, abandon_workers, warn_if_unprotected}, {success, status_3}},
    {{running, paused}, program_ended, ended,
     {note_interruption, kill_program, abandon_workers, warn_if_unprotected}, {crash, terminated, killed}},
    {{ended}, program_ended, over, {close_files, remove_contexts, report_ending}, {success}},
    {{ended}, program_ended, over, {go_back_if_released, close_files, report_ending}, {status_3, crash}},
    {{ended}, program_ended, over, {go_back, sync, close_files, report_ending}, {terminated}},
    {{ended}, program_ended, over, {go_back_if_released, sync, close_files, report_ending}, {killed}},

    {{stopped, ended}, context_failed, over, {report_failure}},
    {{queued, starting, running, paused, stopping, stopped, ended}, error, over,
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

}  // namespace
}  // namespace stint::program_state_test
