#include "supervisor/job/run/run_folder.hpp"

#include <algorithm>

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/folder/slots.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/job_file/name_use.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

void empty_part(const RunLayout& part, const std::optional<Plan>& plan) {
  const std::initializer_list<std::pair<Path, const char*>> patterns{
      {part.checkpoints(), ".lost"}, {part.rows(), ".npy"},   {part.rows(), ".sum"},
      {part.stream(), ".npy"},       {part.stream(), ".sum"}, {part.pending(), ".npy"}};
  for (const auto& slot : slot_files(part.checkpoints())) remove_file(slot);
  for (const auto& file : payload_files(part.checkpoints())) remove_file(file);
  remove_file(part.stream_header());
  for (const auto& [folder, extension] : patterns) {
    if (plan && folder == part.pending()) continue;
    for (const auto& file : files_in(folder, extension)) remove_file(file);
  }
  if (plan) remove_saved_buffers(part.pending(), *plan);
  for (const auto& folder : own_folders(part)) remove_folder_if_empty(folder);
}

// The results are first moved away by one rename, so that a kill cannot leave some of them to pass for all.
void remove_results(const RunLayout& run, const Plan& plan) {
  if (path_exists(run.results())) {
    discard_old_results(run, plan);
    rename_when_free(run.results(), run.old_results());
    flush_folder(run.root);
  }
  remove_saved_buffers(run.old_results(), plan);
  remove_tree(run.pending_draft());
}

// Deletes all of a run but its results, and the files at the top of its folder.
void remove_work(const RunLayout& run, const std::optional<Plan>& plan) {
  for (const auto& shard : files_in(run.shards(), "")) remove_local_shard({shard});
  for (const auto& input : copied_inputs(run)) remove_file(input);
  for (const auto& copy : plan ? plan->copies : decltype(Plan::copies)()) {
    remove_file(run.job() / to_path(copy.first));
    for (Path folder = to_path(copy.first).parent_path(); !folder.empty(); folder = folder.parent_path())
      remove_folder_if_empty(run.job() / folder);
  }
  empty_part(run, plan);
  const FileLock changing = path_exists(run.changes_lock()) ? lock_file(run.changes_lock(), 1h) : nullptr;
  remove_changes(run);
}

}  // namespace

bool is_run_file(const RunLayout& run, const Path& file) {
  return lies_in(file, own_folders(run)) || lies_in(file, own_files(run)) ||
         lies_in(file, {run.lock(), run.changes_lock()});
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

void remove_local_shard(const RunLayout& shard) {
  empty_part(shard, std::nullopt);
  remove_folder_if_empty(shard.root);
}

std::optional<Path> empty_run(const RunLayout& run) {
  const auto plan = try_read_sealed<Plan>(run.plan());
  // With no plan to name them, the results are kept as the user's own.
  if (plan) remove_results(run, *plan);
  remove_work(run, plan);
  for (const auto& file : own_files(run)) remove_file(file);

  std::optional<Path> kept;
  for (const auto& folder : {run.pending(), run.results(), run.old_results()}) {
    if (!path_exists(folder)) continue;
    for (int number = 1; !kept || path_exists(*kept); ++number)
      kept = run.root / fmt::format("kept-{}", number);
    rename_when_free(folder, *kept);
  }
  return kept;
}

void remove_spare_slots(const RunLayout& run) {
  const Plan plan = read_plan(run);
  discard_old_results(run, plan);
  for (const Part& part : parts_of(run, plan)) {
    const Path folder = part.layout.checkpoints();
    for (const auto& lost : files_in(folder, ".lost")) remove_file(lost);
    if (slot_files(folder).size() < 2) continue;
    std::vector<Fault> faults;
    remove_other_checkpoints(newest_sound(part.layout, part.plan, faults));
  }
}

void remove_all_but_results(const RunLayout& run) {
  const auto plan = try_read_sealed<Plan>(run.plan());
  // A kill may have come between the two renames that replace the results.
  if (!path_exists(run.results()) && path_exists(run.old_results()))
    rename_when_free(run.old_results(), run.results());
  const bool has_results = path_exists(run.results());
  if (plan && run.is_done()) discard_old_results(run, *plan);
  remove_tree(run.pending_draft());
  remove_work(run, plan);
  for (const auto& file : own_files(run)) {
    if (file != run.manifest() || !has_results) remove_file(file);
  }
  remove_file(run.changes_lock());
}

void create_run(const RunLayout& run, const Draft& draft, Plan& plan, bool reserve_space) {
  try {
    // The lock file must reach the disk first, because it marks the other files as Stint's own.
    flush_folder(run.root);
    copy_job(run, draft, plan);
    for (const auto& [name, checked] : draft.inputs) place_input(run, plan, name, checked);
    note_originals(run, draft, plan);
    plan.steps.count_used_by = user_of_step_count(draft.job, plan);
    Slots::create(slot_folder(run, plan), reserve_space);
    reserve_row_files(run, plan, reserve_space);
    if (reserve_space) reserve_results(run, plan, false);
    flush_folder(run.root);
    write_sealed(run.plan(), plan);
    flush_folder(folder_above(run.root));
  } catch (const std::exception&) {
    empty_run(run);  // If the disk is full, this gives the space back.
    throw;
  }
}

}  // namespace stint
