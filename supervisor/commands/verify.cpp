#include "supervisor/arrays/verify.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode verify_command(const Options& options) {
  const auto faults = verify_checksums(options.target);
  std::string text = faults.empty() ? fmt::format("Every checksum of {} holds.\n", options.target) : "";
  for (const auto& fault : faults) text += fault.problem + '\n';
  print_answer(options.json ? to_json_line(faults) + '\n' : text);
  return faults.empty() ? ExitCode::done : ExitCode::fault_found;
}

}  // namespace stint
