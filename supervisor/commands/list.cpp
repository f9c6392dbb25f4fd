#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/registry/run_list.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode list_command(const Options& options) {
  const auto runs = list_runs();
  std::vector<std::vector<std::string>> rows{{"state", "progress", "time left", "folder"}};
  for (const auto& [folder, status] : runs) {
    const auto progress = status.state == RunState::unreadable ? "-"
                          : status.is_of_program               ? program_position_text(status.position)
                                                               : to_text(status.position);
    const auto& left = status.rates.time_left_s;
    rows.push_back(
        {to_text(status.state), progress, left ? time_text(Seconds(*left)) : "-", to_text(folder)});
  }
  print_answer(options.json   ? to_json_line(runs) + '\n'
               : runs.empty() ? "You have no runs.\n"
                              : table_text(rows));
  return ExitCode::done;
}

}  // namespace stint
