#include "shared/platform/console.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/resume_program.hpp"
#include "supervisor/folder/ask_supervisor.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/job/run/resume_run.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

// Returns whether the run was paused, and its own supervisor now goes on.
bool resume_if_paused(const RunLayout& run, const Options& options) {
  if (options.has_flags && path_exists(run.pause_request()) && last_status(run).has_supervisor()) {
    refuse(
        "{0} is paused, and goes on with the flags that it has.\n"
        "Leave the flags out, or end it first with: stint stop {0}",
        options.target);
  }
  if (!unpause_run(run)) return false;
  if (options.json) print_json(status_json(view_of(run)->status()));
  write_error(fmt::format("{} is going on.\n", options.target));
  return true;
}

ExitCode resume_program(const RunLayout& run, const Options& options) {
  const Settings& settings = options.settings;
  if (options.json || options.steps || options.more || options.replay || !options.inputs.empty() ||
      settings.device || settings.device_memory || settings.recheck_percent || settings.expect_rows) {
    fail(exec_failed,
         "{} holds the run of a program, so `resume` takes only the flags of `exec`.\nSee: stint exec --help",
         options.target);
  }
  if (const auto name = finished_program(run)) {
    write_error(fmt::format("The run of {} is finished already.\n", *name));
    return ExitCode::done;
  }
  const ProgramRun flags{.whole_kernels = options.whole_kernels,
                         .inexact = options.inexact,
                         .history_bytes = options.history_bytes,
                         .grace = options.grace};
  try {
    return run_program({flags, options.target, settings, options.stop_after, false, options.quiet,
                        options.queue, options.ignores_padding, true, false, options.is_rehearsal});
  } catch (const Error& error) {
    throw as_exec_error(error);
  }
}

}  // namespace

ExitCode resume_command(const Options& options) {
  if (options.all && (options.has_flags || !options.target.empty()))
    refuse("--all resumes each run with its own flags, so it takes no folder, and no flag but --json.");
  if (options.all) return resume_all(options);
  if (options.target.empty()) refuse("Name the run's folder, or give --all.\nSee: stint resume --help");
  const RunLayout run{to_path(options.target)};
  if (resume_if_paused(run, options)) return ExitCode::done;
  if (run.is_program()) return resume_program(run, options);
  if (!options.whole_kernels.empty() || options.inexact || options.ignores_padding || options.history_bytes ||
      options.grace || options.quiet)
    refuse(
        "--whole, --inexact, --ignore-padding, --history, --grace and --quiet are for the run of a program, "
        "and {} is not one.",
        options.target);
  return resume_run({{to_path(options.target)},
                     options.settings,
                     options.inputs,
                     options.steps,
                     options.more,
                     {options.json, options.stop_after, options.replay, options.queue}});
}

}  // namespace stint
