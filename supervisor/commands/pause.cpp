#include "shared/platform/console.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/pause_run.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode pause_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  pause_run(run);
  const Status status = read_status(run);
  if (options.json) print_answer(to_json_line(status) + '\n');
  write_error(
      fmt::format("{} is {}.{}\n", options.target, to_text(status.state),
                  status.state == RunState::paused ? " Next: stint resume " + command_word(run.root) : ""));
  return ExitCode::done;
}

}  // namespace stint
