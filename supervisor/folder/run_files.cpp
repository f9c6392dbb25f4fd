#include "supervisor/folder/run_files.hpp"

#include <algorithm>

#include "shared/format/status.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/parts.hpp"

namespace stint {

std::vector<Path> own_folders(const RunLayout& run) {
  return {run.job(),     run.inputs(),  run.checkpoints(),   run.rows(),        run.stream(), run.shards(),
          run.pending(), run.results(), run.pending_draft(), run.old_results(), run.changes()};
}

// The plan comes last, because it names the other files that are to be deleted.
std::vector<Path> own_files(const RunLayout& run) {
  return {run.settings(),       run.status(),        run.manifest(), run.events(), run.stop_request(),
          run.finish_request(), run.pause_request(), run.ledger(),   run.plan()};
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

void require_vacant(const RunLayout& run, bool fresh) {
  if (run.is_program())
    refuse("{} holds the run of a program, and not of a job.\nChoose another folder with --dir.",
           to_text(run.root));
  if (!path_exists(run.lock())) {
    for (const auto& paths : {own_folders(run), own_files(run)}) {
      const auto taken = std::ranges::find_if(paths, path_exists);
      if (taken != paths.end())
        refuse("{} is in the way, and is no part of a run.\nChoose another folder with --dir.",
               to_text(*taken));
    }
  }
  if (!fresh) require_not_merged(run);
  // These are written only once a run has begun.
  if (!fresh && (path_exists(run.settings()) || path_exists(run.events()) || path_exists(run.results()))) {
    fail(ExitCode::storage, "{} is missing.\nRestore it from a copy, or start over with --fresh.",
         to_text(run.plan()));
  }
}

bool is_run_file(const RunLayout& run, const Path& file) {
  const Path real = real_path(file);
  auto own = own_folders(run);
  std::ranges::copy(own_files(run), std::back_inserter(own));
  own.insert(own.end(), {run.lock(), run.changes_lock()});
  if (run.is_program()) own.insert(own.end(), {run.program(), run.contexts()});
  return std::ranges::any_of(own, [&](const Path& path) {
    const Path top = real_path(path);
    return std::mismatch(top.begin(), top.end(), real.begin(), real.end()).first == top.end();
  });
}

}  // namespace stint
