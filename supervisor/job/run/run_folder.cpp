#include "supervisor/job/run/run_folder.hpp"

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/folder/slots.hpp"
#include "supervisor/job/binding/step_count.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

void empty_part(const RunLayout& part, const std::optional<Plan>& plan) {
  const std::initializer_list<std::pair<Path, const char*>> patterns{
      {part.checkpoints(), ".lost"}, {part.rows(), ".npy"},   {part.rows(), ".sum"},
      {part.stream(), ".npy"},       {part.stream(), ".sum"}, {part.pending(), ".npy"}};
  for (const auto& slot : slot_files(part.checkpoints())) remove_file(slot);
  remove_file(part.stream_header());
  for (const auto& [folder, extension] : patterns) {
    if (plan && folder == part.pending()) continue;
    for (const auto& file : files_in(folder, extension)) remove_file(file);
  }
  for (const auto& buffer : plan ? plan->buffers : std::vector<Buffer>()) {
    if (buffer.save) remove_file(part.pending() / (buffer.name + ".npy"));
  }
  for (const auto& folder : own_folders(part)) remove_folder_if_empty(folder);
}

// The results are first moved away by one rename, so that a kill cannot leave some of them to pass for all.
void remove_results(const RunLayout& run, const Plan& plan) {
  if (path_exists(run.results())) {
    discard_old_results(run, plan);
    rename_when_free(run.results(), run.old_results());
    flush_folder(run.root);
  }
  for (const auto& buffer : plan.buffers) {
    if (buffer.save) remove_file(run.old_results() / (buffer.name + ".npy"));
  }
  remove_tree(run.pending_draft());
}

}  // namespace

void remove_local_shard(const RunLayout& shard) {
  empty_part(shard, std::nullopt);
  remove_folder_if_empty(shard.root);
}

std::optional<Path> empty_run(const RunLayout& run) {
  const auto plan = try_read_sealed<Plan>(run.plan());
  // With no plan to name them, the results are kept as the user's own.
  if (plan) remove_results(run, *plan);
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
