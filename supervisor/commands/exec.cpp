#include "shared/platform/files.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/run_program.hpp"

namespace stint {

ExitCode exec_command(const Options& options) {
  const ProgramRun program{.command = options.program,
                           .working_folder = to_text(current_folder()),
                           .whole_kernels = options.whole_kernels,
                           .inexact = options.inexact,
                           .history_bytes = options.history_bytes,
                           .grace = options.grace};
  return run_program({program, options.dir, options.settings, options.stop_after, options.fresh,
                      options.quiet, options.queue, options.ignores_padding, false, false,
                      options.is_rehearsal});
}

Error as_exec_error(const Error& error) {
  const bool is_about_program = error.code() == program_cannot_run || error.code() == program_not_found;
  return {is_about_program ? error.code() : exec_failed, fmt::format("stint: {}", error.what())};
}

}  // namespace stint
