// These commands steer a run from outside: `stop`, `pause`, `set` and `import`.

#include "shared/platform/console.hpp"
#include "shared/store/file_lock.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/ask_supervisor.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/run/resume_run.hpp"
#include "supervisor/job/steering/change_text.hpp"
#include "supervisor/job/steering/import_buffer.hpp"
#include "supervisor/job/steering/set_params.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

void require_stop_to_keep_work(const RunLayout& run) {
  if (const Status last = last_status(run); !last.has_supervisor() || !last.history_is_short) return;
  const RunStatus status = view_of(run)->status();
  refuse(
      "A stop would throw work away. {0} has {1}, but its history is short, so a resume would go on {2}.\n"
      "To free the device and lose nothing: stint pause {3}\nTo stop all the same: stint stop --force {3}",
      to_text(run.root), status.position_text, status.resumable_text, command_word(run.root));
}

ExitCode print_change(const Change& change, const Options& options) {
  print_answer((options.json ? change_json_text(change) : change_text(change)) + '\n');
  const RunLayout run{to_path(options.target)};
  if (const auto note = lost_work_note(run, read_plan(run)); !note.empty()) write_error(note + '\n');
  return ExitCode::done;
}

}  // namespace

ExitCode stop_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  if (!options.force) require_stop_to_keep_work(run);
  const bool was_running = is_locked(run.lock());
  options.finish ? finish_run(run) : ask_supervisor(run, run.stop_request());
  const RunStatus status = view_of(run)->status();
  if (options.json) print_json(status_json(status));
  if (options.finish && status.state != RunState::done) {
    fail(status.state == RunState::failed ? ExitCode::gave_up : ExitCode::stopped,
         "{} ended without its results: it is {}.", options.target, to_text(status.state));
  }
  write_error(fmt::format("{} {} {}.\n", options.target,
                          was_running || options.finish ? "is" : "was not running; it is",
                          to_text(status.state)));
  return ExitCode::done;
}

ExitCode pause_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  if (const auto now = last_status(run); !now.has_supervisor() || now.state == RunState::queued)
    refuse("{} cannot be paused, because it is not running: it is {}.", to_text(run.root),
           to_text(view_of(run)->status().state));
  ask_supervisor(run, run.pause_request());
  const RunStatus status = view_of(run)->status();
  if (options.json) print_json(status_json(status));
  write_error(
      fmt::format("{} is {}.{}\n", options.target, to_text(status.state),
                  status.state == RunState::paused ? " Next: stint resume " + command_word(run.root) : ""));
  return ExitCode::done;
}

ExitCode set_command(const Options& options) {
  return print_change(set_params({to_path(options.target)}, options.sets), options);
}

ExitCode import_command(const Options& options) {
  return print_change(import_buffer({to_path(options.target)}, *options.buffer, to_path(*options.from)),
                      options);
}

}  // namespace stint
