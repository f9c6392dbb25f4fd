#include "supervisor/folder/ask_supervisor.hpp"

#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "supervisor/folder/run_status.hpp"

namespace stint {

// A supervisor clears old requests as it starts, so a request is made again until it has been heard.
void ask_supervisor(const RunLayout& run, const Path& request) {
  if (!is_locked(run.lock())) return;
  for (; is_locked(run.lock()); nap(5ms)) {
    if (!path_exists(request)) {
      const File made(request, File::Mode::update);
    } else if (request == run.pause_request() && last_status(run).state == RunState::paused) {
      return;
    }
  }
  remove_file(request);
}

bool unpause_run(const RunLayout& run) {
  if (!path_exists(run.pause_request()) || !is_locked(run.lock())) return false;
  remove_file(run.pause_request());
  while (last_status(run).state == RunState::paused && !path_exists(run.pause_request())) nap(5ms);
  return true;
}

}  // namespace stint
