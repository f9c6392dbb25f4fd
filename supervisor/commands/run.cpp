#include "supervisor/commands/commands.hpp"
#include "supervisor/commands/dry_run.hpp"
#include "supervisor/job/run/start_run.hpp"
#include "supervisor/report/console.hpp"

namespace stint {

ExitCode run_command(const Options& options) {
  const StartRequest request{{options.target, options.sets, options.inputs, options.settings},
                             options.dir,
                             options.shard,
                             options.fresh,
                             {options.json, options.stop_after, options.replay, options.queue},
                             options.amend};
  if (!options.dry_run) return start_run(request);
  const DryRun found = dry_run(request);
  print_answer(preview_text(found.plan, found.device, found.footprint, options.json));
  return ExitCode::done;
}

}  // namespace stint
