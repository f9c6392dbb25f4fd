#include "supervisor/folder/run_status.hpp"

#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {

Status last_status(const RunLayout& run) {
  // The lock is tested first, because a supervisor writes its last status before it unlocks.
  bool running = is_locked(run.lock());
  Status status = try_read_sealed<Status>(run.status()).value_or(Status());
  running = running || (status.has_supervisor() && is_locked(run.lock()));
  if (running != status.has_supervisor()) status.state = running ? RunState::running : RunState::interrupted;
  if (!running) {
    status.program_pid.reset();
    status.worker_pids.clear();
  }
  return status;
}

}  // namespace stint
