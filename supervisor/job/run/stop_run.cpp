#include "supervisor/job/run/stop_run.hpp"

#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/run/resume_run.hpp"

namespace stint {

bool stop_run(const RunLayout& run, bool finish) {
  const bool was_running = is_locked(run.lock());
  if (finish) {
    const Plan plan = read_plan(run);
    if (plan.shard || path_exists(run.ledger()) || (plan.tiles && plan.stream() == nullptr)) {
      refuse(
          "--finish cannot end a job with tiles or shards early: its results would have gaps.\n"
          "Stop it, and use `stint export`.");
    }
    if (!was_running && !run.is_done()) resume_run({.run = run, .invocation = {.finish = true}});
  }
  // A supervisor clears old requests as it starts, so this one is made again until it has been heard.
  const Path request = finish ? run.finish_request() : run.stop_request();
  for (; is_locked(run.lock()); nap(5ms)) {
    if (!path_exists(request)) const File made(request, File::Mode::update);
  }
  if (was_running) remove_file(request);
  return was_running;
}

}  // namespace stint
