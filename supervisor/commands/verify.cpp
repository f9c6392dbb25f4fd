#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode verify_command(const Options& options) {
  const Path path = to_path(options.target);
  if (!path_exists(path)) refuse("{} is not there.", options.target);
  if (is_npy(path)) refuse("{} has no checksum of its own.\nName its run's folder.", options.target);
  const RunLayout run{is_folder(path) ? path : path.parent_path().parent_path()};
  Verifier verifier{run.lock()};
  is_folder(path) ? view_of(run)->verify(verifier) : verifier.slot(path);

  const bool ok = verifier.faults.empty();
  std::string text = ok ? fmt::format("Every checksum of {} holds.\n", options.target) : "";
  Json faults = Json::array();
  for (const auto& [file, problem] : verifier.faults) {
    text += problem + '\n';
    faults.push_back({{"file", to_text(file)}, {"problem", problem}});
  }
  options.json ? print_json({{"ok", ok}, {"faults", faults}}) : print_answer(text);
  return ok ? ExitCode::done : ExitCode::fault_found;
}

}  // namespace stint
