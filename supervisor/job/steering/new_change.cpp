#include "supervisor/job/steering/new_change.hpp"

#include <utility>

#include "shared/format/settings.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/parts.hpp"

namespace stint {
namespace {

Plan read_changeable_plan(const RunLayout& run) {
  if (run.is_program())
    refuse("{} holds the run of a program, and only the program can change its own work.", to_text(run.root));
  Plan plan = read_plan(run);
  const bool has_several_devices =
      path_exists(run.ledger()) ||
      try_read_sealed<Settings>(run.settings()).value_or(Settings()).chosen.size() > 1;
  if (plan.shard || has_several_devices) {
    refuse(
        "{} cannot be changed: it is {}, and the parts of its job have no next step in common.\n"
        "Start a new run with the change.",
        to_text(run.root), plan.shard ? "a shard" : "split between devices");
  }
  return plan;
}

Change next_change(const RunLayout& run, const Plan& first, const std::string& command) {
  const auto count = count_changes(run);
  Change last = count == 0 ? Change() : read_change(run, first, count);
  Change change{.number = count + 1,
                .fingerprint = first.fingerprint(),
                .command = command,
                .plan = plan_after(run, first, count),
                .amendment = last.amendment,
                .steered = std::move(last.steered)};
  change.plan.identity.clear();
  change.plan.copies.clear();
  change.plan.originals.clear();
  change.plan.program = {};
  return change;
}

}  // namespace

Change add_change(const RunLayout& run, const std::string& command,
                  const std::function<void(const Plan& first, Change&)>& prepare,
                  const std::function<void(Change&)>& store_files) {
  while (true) {
    const Plan first = read_changeable_plan(run);
    Change change = next_change(run, first, command);
    prepare(first, change);

    const FileLock lock = lock_file(run.changes_lock(), 1h);
    if (!lock) fail(ExitCode::locked, "Another command is still changing {}.", to_text(run.root));
    if (count_changes(run) + 1 != change.number || read_plan(run).fingerprint() != change.fingerprint)
      continue;

    make_folder(run.changes());
    if (change.number == 1) flush_folder(run.root);
    const Path files = run.change_files(change.number);
    remove_tree(files);  // A command that was killed may have left these.
    try {
      if (store_files) store_files(change);
    } catch (const Error&) {
      remove_tree(files);  // If the disk is full, this gives the space back.
      throw;
    }
    if (path_exists(files)) {
      flush_folder(files);
      flush_folder(run.changes());
    }
    change.time = wall_time();
    write_sealed(run.change(change.number), change);
    return change;
  }
}

void require_unfinished(const RunLayout& run) {
  if (!run.is_done()) return;
  refuse(
      "{} is finished, so it has no next step to change.\n"
      "To go on from its results, give the job more steps and run it with --amend.",
      to_text(run.root));
}

}  // namespace stint
