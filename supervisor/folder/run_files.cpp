#include "supervisor/folder/run_files.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/format/status.hpp"
#include "shared/platform/machine/disk.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {

// The plan comes last, because it names the other files that are to be deleted.
std::vector<Path> own_files(const RunLayout& run) {
  return {run.settings(),       run.status(),        run.manifest(), run.events(), run.stop_request(),
          run.finish_request(), run.pause_request(), run.ledger(),   run.plan()};
}

std::vector<Path> own_folders(const RunLayout& run) {
  if (run.is_program()) return {run.contexts()};
  return {run.job(),     run.inputs(),  run.checkpoints(),   run.rows(),        run.stream(), run.shards(),
          run.pending(), run.results(), run.pending_draft(), run.old_results(), run.changes()};
}

std::uint64_t run_bytes(const RunLayout& run) {
  std::uint64_t bytes = disk_bytes(run.program());
  for (const auto& paths : {own_files(run), own_folders(run)}) {
    for (const auto& path : paths) bytes += disk_bytes(path);
  }
  for (const auto& entry : folder_entries(run.root)) {
    const auto name = to_text(entry.name);
    if (name.starts_with("saved-") || name.starts_with("kept-")) bytes += disk_bytes(run.root / entry.name);
  }
  return bytes;
}

bool holds_run(const RunLayout& run) {
  return path_exists(run.plan()) || run.is_merged() || run.is_program();
}

FileLock lock_run(const RunLayout& run) {
  make_folder(run.root);
  // `status` takes the lock for a moment to test it, so this waits a little.
  FileLock lock = lock_file(run.lock(), 500ms);
  if (!lock) {
    fail(ExitCode::locked,
         "Another supervisor is running {0}.\n"
         "Watch it with `stint status --watch`, or end it with `stint stop`.",
         to_text(run.root));
  }
  // A supervisor that died has left its workers' ids in the status. Other processes may have those ids by
  // now. Its pause has ended too.
  if (auto status = try_read_sealed<Status>(run.status()); status && status->has_supervisor()) {
    status->state = RunState::interrupted;
    status->worker_pids.clear();
    write_sealed(run.status(), *status, Durability::unflushed);
  }
  return lock;
}

bool lies_in(const Path& file, const std::vector<Path>& paths) {
  const Path real = real_path(file);
  return std::ranges::any_of(paths, [&](const Path& path) {
    const Path top = real_path(path);
    return std::mismatch(top.begin(), top.end(), real.begin(), real.end()).first == top.end();
  });
}

}  // namespace stint
