#include "supervisor/job/run/resume_run.hpp"

#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/platform/console.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/ask_supervisor.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/job_file/name_use.hpp"
#include "supervisor/job/run/run_folder.hpp"
#include "supervisor/job/steering/amendment.hpp"
#include "supervisor/job/steering/import_buffer.hpp"

namespace stint {
namespace {

Settings resumed_settings(const RunLayout& run, const Settings& given) {
  // A run that was killed before it began has no stored settings.
  if (!path_exists(run.settings())) return given;
  try {
    return given.over(read_sealed<Settings>(run.settings()));
  } catch (const Error& error) {
    if (given.device) return given;
    fail(error.code(),
         "{} It holds the device and flags last used.\n"
         "Name the device with --device, and give the flags again.",
         error.what());
  }
}

void relocate_input(const RunLayout& run, Plan& plan, const Assignment& given) {
  if (restore_import(run, plan, given.name, to_path(given.value))) return;
  const auto inputs = plan.inputs();
  if (!inputs.contains(given.name)) {
    const auto known = list_of(inputs, [](const auto& input) { return input.first; });
    refuse("--input: the run has no input '{}'. {}", given.name, suggestion(given.name, known));
  }
  const Path file = to_path(given.value);
  if (restore_input(run, *inputs.at(given.name), file)) return;
  const CheckedInput checked = check_as_input(plan, given.name, file);
  if (checked.checksum != inputs.at(given.name)->whole_checksum) {
    refuse(
        "{} does not hold the data that the run began with as '{}'.\n"
        "For other data, start a new run: stint run JOB --input {}=FILE",
        given.value, given.name, given.name);
  }
  if (is_run_file(run, file)) return;
  place_input(run, plan, given.name, checked);
  note_original_input(run, plan, given.name, checked);
  write_sealed(run.plan(), plan);
}

void require_count_unused(const RunLayout& run, const Plan& plan) {
  auto user = plan.steps.count_used_by;
  // The first release did not store this, so it is worked out from the copy of the job file.
  if (const auto job = user ? std::nullopt : stored_job(run, plan)) user = user_of_step_count(*job, plan);
  if (!user) {
    refuse(
        "--steps needs to know what else depends on the count, and the copy of {} in {} is lost or changed.\n"
        "Restore it, or start a new run with the higher count.",
        plan.name, to_text(run.job()));
  }
  if (user->empty()) user = amended_user_of_count(run, plan);
  if (user->empty()) return;
  refuse(
      "--steps cannot add to this run: {} was given the old count of {}, so the results would be those of "
      "neither "
      "count.\nStart a new run with the higher count: change it in {} or with --set, and add --dir.",
      *user, count_text(plan.steps.count.value_or(0), "step"), plan.name);
}

// Returns whether there is more to do than there was.
bool raise_steps(const RunLayout& run, Plan& plan, std::uint64_t steps) {
  if (plan.steps.table) refuse("--steps cannot add to a job whose steps are a table's rows.");
  if (plan.tiles || plan.shard || path_exists(run.ledger())) {
    refuse("--steps cannot add to a job with tiles or shards: what is finished has had only the old count.");
  }
  const Snapshot snapshot = furthest_snapshot(run, plan);
  if (job_state(snapshot).flag_set) {
    write_error(fmt::format("--steps adds nothing: the job's `{}` has ended it.\n",
                            plan.steps.ends_on_zero ? "while" : "until"));
    return false;
  }
  const auto least =
      plan.steps.count.value_or(job_cursor(snapshot.cursor).step + job_cursor(snapshot.cursor).batch);
  if (steps < least)
    refuse("--steps can only raise the count, and the run has {}.\nTo end it now: stint stop DIR --finish",
           count_text(least, "step"));
  const bool is_more = job_cursor(snapshot.cursor).step < steps;
  if (plan.steps.count == steps || (run.is_done() && !is_more)) return is_more;
  if (plan.steps.count) require_count_unused(run, plan);
  if (!std::exchange(plan.steps.raised, true)) plan.steps.count_in_job = plan.steps.count;
  plan.steps.count = steps;
  return is_more;
}

}  // namespace

ExitCode resume_run(const ResumeRequest& request) {
  const RunLayout& run = request.run;
  // This refuses a folder that is not a run's, before a lock file is made in it.
  if (!path_exists(run.lock())) read_plan(run);
  const FileLock lock = lock_run(run);
  Plan plan = read_plan(run);
  if (request.more_rows && plan.stream() == nullptr)
    refuse("--more is for a job with a stream, and {} has none.", plan.name);
  for (const auto& input : request.inputs) relocate_input(run, plan, split_assignment(input, "--input"));
  const bool more_steps = request.steps && raise_steps(run, plan, *request.steps);

  const bool stays_done = run.is_done() && !more_steps && !request.more_rows;
  RunSession session(stays_done ? Settings() : resumed_settings(run, request.settings), request.invocation,
                     lock);
  if (const auto edited = edited_originals(run, last_given_job(run, plan).plan); !edited.empty()) {
    const auto names = list_of(edited, [](const Path& file) { return to_text(file); });
    session.monitor.notice(
        fmt::format("Edited since the run began: {}.\n"
                    "`resume` runs the stored job, kernels and inputs, without these edits. To use them: "
                    "stint run JOB --fresh, or --amend to keep the work so far",
                    fmt::join(names, ", ")));
  }
  if (stays_done) return session.report_done(run, plan);
  session.join_queue(run, request.invocation.queue);
  return session.run(run, plan, [&] {
    if (request.steps) write_sealed(run.plan(), plan);
  });
}

void finish_run(const RunLayout& run) {
  const Plan plan = read_plan(run);
  if (plan.shard || path_exists(run.ledger()) || (plan.tiles && plan.stream() == nullptr)) {
    refuse(
        "--finish cannot end a job with tiles or shards early: its results would have gaps.\n"
        "Stop it, and use `stint export`.");
  }
  if (!is_locked(run.lock()) && !run.is_done()) resume_run({.run = run, .invocation = {.finish = true}});
  ask_supervisor(run, run.finish_request());
}

}  // namespace stint
