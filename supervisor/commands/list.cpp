#include <algorithm>

#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/registry/run_list.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

RunStatus status_or_fault(const Path& folder) {
  try {
    return view_of({folder})->status();
  } catch (const Error& error) {
    return {{.state = RunState::unreadable}, "", "-", error.what()};
  }
}

}  // namespace

ExitCode list_command(const Options& options) {
  std::vector<std::pair<Path, RunStatus>> runs;
  for (const auto& folder : known_runs()) runs.emplace_back(folder, status_or_fault(folder));
  std::ranges::stable_partition(runs, [](const auto& run) { return run.second.has_supervisor(); });

  std::vector<std::vector<std::string>> rows{{"state", "progress", "time left", "folder"}};
  Json json = Json::array();
  for (const auto& [folder, status] : runs) {
    const auto& left = status.rates.time_left_s;
    rows.push_back({to_text(status.state), status.position_text, left ? time_text(Seconds(*left)) : "-",
                    to_text(folder)});
    json.emplace_back(status_json(status))["folder"] = to_text(folder);
  }
  options.json ? print_json(json) : print_answer(runs.empty() ? "You have no runs.\n" : table_text(rows));
  return ExitCode::done;
}

}  // namespace stint
