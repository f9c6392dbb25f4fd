// What exec.stint holds, and the order for a context.
// Every stored key is part of the format. Never change or reuse one. A new key needs a default.
#include "shared/format/encodable.hpp"
#include "shared/journal/stored/exec_order.hpp"
#include "shared/journal/stored/program_run.hpp"

namespace stint {

void fields(Fields& field, ProgramRun& program) {
  field("command", program.command);
  field("working_folder", program.working_folder);
  field("whole_kernels", program.whole_kernels);
  field("inexact", program.inexact);
  field("history_bytes", program.history_bytes, std::nullopt);
  field("build_variables", program.build_variables, std::map<std::string, std::string>());
  field("exit_code", program.exit_code);
  field("start_time", program.start_time, std::nullopt);
  field("full_path", program.full_path, std::string());
  field("search_paths", program.search_paths, std::map<std::string, std::string>());
  field("grace", program.grace, std::nullopt);
}

STINT_MESSAGE_KEYS(ExecOrder, meeting_place, context, whole_kernels, inexact, try_whole)

STINT_ENCODABLE(ProgramRun)
STINT_ENCODABLE(ExecOrder)

}  // namespace stint
