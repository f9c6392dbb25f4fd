#include <algorithm>

#include "shared/base/list_of.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/job/run/checker.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

Json trial_json(const Trial& trial) {
  const auto& found = trial.difference;
  return {{"name", trial.name},
          {"ok", trial.ok},
          {"buffer", found ? Json(found->name) : Json()},
          {"element", found ? difference_json(*found)["element"] : Json()},
          {"cause", trial.ok ? Json() : Json(trial.cause)}};
}

std::string trials_text(const std::vector<Trial>& trials) {
  std::string text;
  for (const auto& trial : trials) {
    text += fmt::format("{:<8}{}: {}\n",
                        trial.ok           ? "same"
                        : trial.difference ? "DIFFERS"
                                           : "FAILS",
                        trial.name, trial.tried);
    if (trial.difference) text += fmt::format("        {}\n", to_text(*trial.difference));
    if (!trial.ok) text += fmt::format("        Likely cause: {}\n", trial.cause);
  }
  return text;
}

std::string estimate_text(const CheckReport& report) {
  if (!report.estimate)
    return report.failed ? "" : "The start of the job does not tell how long all of it takes.\n";
  return fmt::format("At the pace of its start, the whole job takes about {}{}.\n",
                     time_text(*report.estimate),
                     report.may_end_sooner ? ", unless it ends itself sooner" : "");
}

}  // namespace

ExitCode check_command(const Options& options) {
  if (options.target.empty() == options.program.empty())
    refuse("Name a job file, or put a program after --.\nFor example: stint check -- python3 fit.py");
  const bool has_job_flags = !options.sets.empty() || !options.inputs.empty() || options.settings.device ||
                             options.settings.device_memory || options.tolerance > 0;
  if (options.target.empty() ? has_job_flags : options.has_program_flags)
    refuse("Some of these flags are not for the check of a {}.\nSee: stint check --help",
           options.target.empty() ? "program" : "job");
  if (options.target.empty()) return check_program(options);
  const CheckReport report =
      check_job({options.target, options.sets, options.inputs, options.settings}, options.tolerance);
  const bool ok = std::ranges::all_of(report.trials, &Trial::ok);
  const Json json{{"ok", ok},
                  {"trials", list_of(report.trials, trial_json)},
                  {"estimated_time_s", to_json_value(report.estimate)}};
  const auto verdict =
      ok ? fmt::format("{} is safe to leave: over {}, its result does not depend on how it is run{}.\n",
                       report.job, report.coverage,
                       options.tolerance > 0 ? fmt::format(", to within {:g}", options.tolerance) : "")
         : fmt::format(
               "{} is not safe to leave: {}.\n", report.job,
               report.failed ? "it does not run to its end" : "its result may depend on how it is run");
  print_answer(options.json ? json_text(json) + '\n'
                            : trials_text(report.trials) + estimate_text(report) + verdict);
  return ok ? ExitCode::done : ExitCode::fault_found;
}

}  // namespace stint
