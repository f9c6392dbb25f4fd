#include "supervisor/folder/pause_run.hpp"

#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/run_status.hpp"

namespace stint {
namespace {

bool says_paused(const RunLayout& run) {
  return try_read_sealed<Status>(run.status()).value_or(Status()).state == RunState::paused;
}

}  // namespace

void pause_run(const RunLayout& run) {
  if (!is_locked(run.lock()) || read_status(run).state == RunState::queued)
    refuse("{} cannot be paused, because it is not running: it is {}.", to_text(run.root),
           to_text(read_status(run).state));
  // A supervisor clears old requests as it starts, so this one is made again until it has been heard.
  for (; is_locked(run.lock()); nap(5ms)) {
    if (!path_exists(run.pause_request())) {
      const File made(run.pause_request(), File::Mode::update);
    } else if (says_paused(run)) {
      return;
    }
  }
  remove_file(run.pause_request());
}

bool unpause_run(const RunLayout& run) {
  if (!path_exists(run.pause_request()) || !is_locked(run.lock())) return false;
  remove_file(run.pause_request());
  while (says_paused(run) && is_locked(run.lock()) && !path_exists(run.pause_request())) nap(5ms);
  return true;
}

}  // namespace stint
