// `resume --all` gives each run a supervisor of its own, and leaves their order to the queue.

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/registry/run_list.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"
#include "supervisor/session/other_supervisor.hpp"

namespace stint {
namespace {

struct UnfinishedRun {
  Path folder;
  RunStatus status;
  std::string why_left;
  std::optional<OtherSupervisor> supervisor;
  std::optional<int> exit_code;
};

bool was_stopped_on_purpose(const RunStatus& status) {
  return status.state == RunState::stopped && !status.stopped_by_system;
}

std::string why_not_resumed(const RunStatus& status) {
  if (status.state == RunState::unreadable) return "it cannot be read";
  if (status.state == RunState::failed) return "it has failed";
  if (was_stopped_on_purpose(status)) return "it was stopped on purpose";
  if (status.needs_producer) return "it reads a stream, and needs its producer";
  return status.is_inside_program ? "the program that started it will do so again" : "";
}

std::vector<UnfinishedRun> unfinished_runs() {
  std::vector<UnfinishedRun> runs;
  for (const auto& folder : known_runs()) {
    const RunStatus status = status_or_fault(folder);
    if (!status.has_supervisor() && status.state != RunState::done)
      runs.push_back({folder, status, why_not_resumed(status)});
  }
  return runs;
}

void await_supervisors(std::vector<UnfinishedRun>& runs) {
  for (bool any_lives = true; any_lives; nap(any_lives ? 50ms : 0ms)) {
    const auto signal = take_signal();
    // Only Windows comes to that, when it ends a session. It tells each supervisor by itself.
    const bool must_leave = stop_signalled();
    any_lives = false;
    for (auto& run : runs) {
      if (!run.supervisor || run.exit_code) continue;
      if (signal) run.supervisor->pass_on(*signal);
      run.exit_code = run.supervisor->exit_code(0s);
      if (run.exit_code || must_leave) run.supervisor->release();
      any_lives |= !run.exit_code && !must_leave;
    }
  }
}

// A program's exit code may be any number, so the states decide.
ExitCode exit_code_of(const std::vector<UnfinishedRun>& runs) {
  ExitCode code = ExitCode::done;
  for (const auto& run : runs) {
    if (!run.supervisor || run.status.state == RunState::done || run.status.has_supervisor()) continue;
    if (run.status.kind == "job" && run.exit_code == static_cast<int>(ExitCode::no_device))
      return ExitCode::no_device;
    if (code != ExitCode::gave_up)
      code = run.exit_code == static_cast<int>(ExitCode::stopped) ? ExitCode::stopped : ExitCode::gave_up;
  }
  return code;
}

Json unfinished_json(const UnfinishedRun& run) {
  return {{"folder", to_text(run.folder)},
          {"state", to_text(run.status.state)},
          {"exit_code", run.exit_code},
          {"why_left", run.why_left.empty() ? Json() : Json(run.why_left)}};
}

}  // namespace

ExitCode resume_all(const Options& options) {
  auto runs = unfinished_runs();
  catch_stop_signals();
  leave_signals_to_program();
  for (auto& run : runs) {
    const auto folder = to_text(run.folder);
    write_error(run.why_left.empty() ? fmt::format("Resuming {}.\n", folder)
                                     : fmt::format("Leaving {}: {}.\n", folder, run.why_left));
    if (was_stopped_on_purpose(run.status) && !run.status.needs_producer && !run.status.is_inside_program)
      write_error(fmt::format("To go on with it: stint resume {}\n", command_word(run.folder)));
    if (run.why_left.empty())
      run.supervisor.emplace(std::vector<std::string>{"resume", folder, "--queue"}, options.json);
  }
  await_supervisors(runs);
  std::string text;
  for (auto& run : runs) {
    if (!run.supervisor) continue;
    run.status = status_or_fault(run.folder);
    text += fmt::format("{} is {}.\n", to_text(run.folder), to_text(run.status.state));
  }
  write_error(text.empty() ? "There is no interrupted run to resume.\n" : text);
  if (options.json) print_json(list_of(runs, unfinished_json));
  return exit_code_of(runs);
}

}  // namespace stint
