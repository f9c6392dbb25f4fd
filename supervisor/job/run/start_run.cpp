#include "supervisor/job/run/start_run.hpp"

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/job/binding/footprint.hpp"
#include "supervisor/job/binding/sharding.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/job_file/combinations.hpp"
#include "supervisor/job/job_file/identity.hpp"
#include "supervisor/job/run/run_folder.hpp"
#include "supervisor/job/steering/amendment.hpp"
#include "supervisor/job/steering/change_text.hpp"

namespace stint {
namespace {

void require_job_file(const std::string& file) {
  if (!is_folder(to_path(file))) return;
  refuse("{0} is a folder, and `run` takes a job file.\nTo go on with a run: stint resume {1}", file,
         command_word(to_path(file)));
}

Path folder_of(const StartRequest& request) {
  if (request.folder) return to_path(*request.folder);
  const Path job = to_path(request.job.file);
  const auto part =
      request.shard ? fmt::format(".shard-{}-of-{}", request.shard->first, request.shard->second) : "";
  return (job.parent_path() / job.stem()) += part + ".run";
}

void mark_shard(Draft& draft, const StartRequest& request) {
  if (request.shard)
    draft.plan.identity["shard"] = fmt::format("{}/{}", request.shard->first, request.shard->second);
}

Schedule schedule_of(const Plan& plan, const Draft& draft) {
  return {plan, draft.table ? draft.table->cells : std::span<const std::byte>()};
}

Plan new_plan(RunSession& session, Draft& draft, const StartRequest& request) {
  Plan plan = session.bind(draft);
  if (request.shard) plan.shard = divisible(plan).part(request.shard->first, request.shard->second);
  session.require_fit(plan, schedule_of(plan, draft));
  return plan;
}

// Makes sure that the draft is the job that the run was last given, by amending the run if that is asked for.
void match_job(RunSession& session, const RunLayout& run, Draft& draft, const StartRequest& request) {
  auto changes = differences(last_given_job(run, read_plan(run)).plan, draft.plan);
  const auto restored =
      request.amend ? restored_keys(run, draft, request.job.inputs) : std::set<std::string>();
  if (changes.empty() && restored.empty()) return;
  if (request.amend) {
    const Plan bound = new_plan(session, draft, request);
    session.require_one_device(run);
    return session.monitor.notice(change_text(amend_run(run, draft, bound, restored)));
  }
  if (changes.size() > 10) changes.resize(11), changes.back() = "and more";
  refuse(
      "{} holds a different job:\n"
      "  {}\n"
      "Add --fresh to delete that run and start over, --amend to go on from its state, or --dir to keep "
      "both.",
      to_text(run.root), fmt::join(changes, "\n  "));
}

// Updates what the plan knows of the job file that the run began with, and returns whether anything is new.
bool note_job(const RunLayout& run, const Draft& draft, Plan& plan) {
  const auto originals = plan.originals;
  const bool has_new_rules = adopt_merge_rules(plan, draft.plan);
  if (has_new_rules) check_plan_combinations(draft.job, plan);
  note_originals(run, draft, plan);
  return has_new_rules || plan.originals != originals;
}

// The first release did not note a raised count, and an amended job may ask for the count that was raised.
bool note_count(const Draft& draft, Steps& steps) {
  const bool raised = steps.count != draft.plan.steps.count;
  const auto in_job = raised ? draft.plan.steps.count : std::nullopt;
  const bool is_new = steps.raised != raised || steps.count_in_job != in_job;
  steps.raised = raised;
  steps.count_in_job = in_job;
  return is_new;
}

ExitCode continue_run(RunSession& session, const RunLayout& run, Draft& draft, const StartRequest& request) {
  match_job(session, run, draft, request);
  Plan plan = read_plan(run);
  const auto amendment = last_given_job(run, plan).amendment;
  const bool has_news = amendment == 0 && note_job(run, draft, plan);
  if (note_count(draft, plan.steps) || has_news) write_sealed(run.plan(), plan);
  if (run.is_done()) {
    const bool goes_on = request.amend && amendment > 0 && !read_change(run, plan, amendment).place &&
                         has_steps_left(run, plan);
    if (!goes_on) return session.report_done(run, plan);
  }

  // The same data may lie somewhere else now.
  for (const auto& [name, input] : plan.inputs()) {
    const auto given = draft.inputs.find(name);
    if (!input->outside || given == draft.inputs.end() || given->second.checksum != input->whole_checksum)
      continue;
    place_input(run, plan, name, given->second);
    write_sealed(run.plan(), plan);
  }
  return session.run(run, plan);
}

void require_inputs_outside(const RunLayout& run, const Draft& draft) {
  std::vector<Path> files{draft.job.file};
  for (const auto& input : draft.inputs) files.push_back(input.second.file);
  for (const auto& source : draft.sources.files)
    files.push_back(path_from(draft.job.file.parent_path(), to_path(source.first)));
  for (const auto& file : files) {
    if (!is_run_file(run, file)) continue;
    refuse(
        "The job needs {}, and starting over in {} would delete it.\n"
        "Copy it elsewhere, or choose another folder with --dir.",
        to_text(file), to_text(run.root));
  }
}

}  // namespace

DryRun dry_run(const StartRequest& request) {
  require_job_file(request.job.file);
  Invocation invocation = request.invocation;
  invocation.json = false;  // Standard output is kept for the preview.
  RunSession session(request.job.settings, invocation);
  Draft draft(request.job.load());
  mark_shard(draft, request);
  const Plan plan = new_plan(session, draft, request);
  const DeviceInfo& device = session.lead().device();
  return {plan, device.name,
          fit_to_device(plan, schedule_of(plan, draft), device, request.job.settings.device_memory)};
}

ExitCode start_run(const StartRequest& request) {
  require_job_file(request.job.file);
  const RunLayout run{folder_of(request)};
  if (request.amend && !path_exists(run.plan()))
    refuse("{} holds no run of a job to amend.\nName the run's folder with --dir, or leave --amend out.",
           to_text(run.root));
  RunSession session(request.job.settings, request.invocation,
                     path_exists(run.lock()) ? lock_run(run) : nullptr);
  session.join_queue(run, request.invocation.queue);
  Draft draft(request.job.load());
  mark_shard(draft, request);

  const bool exists = path_exists(run.plan());
  if (exists) session.lock(run);
  if (exists && !request.fresh) return continue_run(session, run, draft, request);

  Plan plan = new_plan(session, draft, request);
  // Another supervisor may have made the run while the kernels were being built.
  if (path_exists(run.lock())) session.lock(run);
  if (!exists && path_exists(run.plan())) return continue_run(session, run, draft, request);
  if (!exists) require_vacant(run, request.fresh);
  require_inputs_outside(run, draft);
  session.lock(run);
  if (const auto kept = empty_run(run))
    session.monitor.notice(
        fmt::format("The files in results that were not Stint's are now in {}.", to_text(*kept)));
  create_run(run, draft, plan);
  return session.run(run, plan);
}

}  // namespace stint
