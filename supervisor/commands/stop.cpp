#include "shared/platform/console.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/job/run/stop_run.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode stop_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  const bool was_running = stop_run(run, options.finish);
  const Status status = read_status(run);
  if (options.json) print_answer(to_json_line(status) + '\n');
  if (options.finish && status.state != RunState::done) {
    fail(status.state == RunState::failed ? ExitCode::gave_up : ExitCode::stopped,
         "{} ended without its results: it is {}.", options.target, to_text(status.state));
  }
  write_error(fmt::format("{} {} {}.\n", options.target,
                          was_running || options.finish ? "is" : "was not running; it is",
                          to_text(status.state)));
  return ExitCode::done;
}

}  // namespace stint
