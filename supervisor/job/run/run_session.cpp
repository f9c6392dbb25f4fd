#include "supervisor/job/run/run_session.hpp"

#include <algorithm>

#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/job/binding/binding.hpp"
#include "supervisor/job/binding/footprint.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/job/job_file/combinations.hpp"
#include "supervisor/job/job_file/sources.hpp"
#include "supervisor/job/results/results.hpp"
#include "supervisor/job/results/summary.hpp"
#include "supervisor/job/run/device_pool.hpp"

namespace stint {

RunSession::RunSession(Settings settings, const Invocation& invocation, FileLock held)
    : Session(invocation.json, invocation.stop_after, std::move(held)),
      settings_(std::move(settings)),
      invocation_(invocation),
      first_worker_(std::make_unique<WatchedWorker>(start_worker_process())) {
  if (invocation.finish) monitor.requests.ask_to_finish();
}

DeviceSupervisor& RunSession::lead() {
  if (supervisors_.empty()) {
    const auto devices = list_devices_with(*first_worker_);
    const bool by_default = settings_.chosen.empty() && !settings_.device;
    settings_.chosen = choose_devices(devices, settings_);
    for (const auto& key : settings_.chosen) {
      supervisors_.push_back(std::make_unique<DeviceSupervisor>(key, devices[*find_device(devices, key)],
                                                                settings_, monitor, start_worker_process,
                                                                std::exchange(first_worker_, nullptr)));
    }
    if (by_default && supervisors_.front()->device().is_cpu())
      monitor.notice("There is no GPU, so the job runs on a CPU device.");
  }
  return *supervisors_.front();
}

Plan RunSession::bind(Draft& draft) {
  Plan plan = bind_plan(draft, lead().describe(draft.plan.program));
  for (const auto& notice : draft.notices) monitor.notice(notice);
  return plan;
}

void RunSession::require_fit(const Plan& plan, const Schedule& schedule) {
  lead();
  if (supervisors_.size() > 1) divisible(plan);
  if (plan.stream() == nullptr && (invocation_.replay || settings_.expect_rows)) {
    refuse("{} is for a job with a stream, and {} has none.",
           invocation_.replay ? "--replay" : "--expect-rows", plan.name);
  }
  for (const auto& supervisor : supervisors_)
    fit_to_device(plan, schedule, supervisor->device(), settings_.device_memory);
}

void RunSession::require_one_device(const RunLayout& run) {
  lead();
  if (supervisors_.size() == 1) return;
  refuse(
      "A changed run cannot be split between devices, since they have no next step in common.\n"
      "Go on with {} on one device.",
      to_text(run.root));
}

ExitCode RunSession::run(const RunLayout& run, const Plan& plan, const std::function<void()>& reopen) {
  if (!path_exists(run.ledger()) && changes_made(run, plan) > 0) require_one_device(run);
  check_arguments_by_value(plan);
  require_fit(plan, {plan, map_input(run, plan.steps.table).bytes()});
  const auto store_settings = [&] { write_sealed(run.settings(), settings_); };
  if (!begin(run, plan.name, settings_, store_settings, [this] { dismiss_workers(false); })) {
    monitor.halted(RunState::stopped, stopped_summary(run, plan));
    return ExitCode::stopped;
  }
  if (const auto warning = joined_source_warning(plan.program); !warning.empty()) monitor.notice(warning);
  bool done = false;
  try {
    done = supervisors_.size() > 1 || path_exists(run.ledger()) ? run_divided(run, plan)
                                                                : run_whole(run, plan, reopen);
    dismiss_workers(done);
    if (stream_fault_ && stream_fault_->code() != ExitCode::stopped) throw Error(*stream_fault_);
  } catch (const std::exception& error) {
    dismiss_workers(false);
    monitor.status.set(&Status::last_failure, std::string(error.what()));
    monitor.halted(RunState::failed, error.what());
    throw;
  }
  if (stream_fault_) monitor.notice(stream_fault_->what());
  monitor.halted(done ? RunState::done : RunState::stopped,
                 done ? done_summary(run, plan, monitor.counters()) : stopped_summary(run, plan));
  return done ? ExitCode::done : ExitCode::stopped;
}

ExitCode RunSession::report_done(const RunLayout& run, const Plan& plan) {
  first_worker_->end();
  discard_old_results(run, plan);  // A kill may have left them behind.
  monitor.halted(
      RunState::done,
      (results_note(run, plan).empty() ? "This run is finished already. " : "") +
          done_summary(run, plan, try_read_sealed<Status>(run.status()).value_or(Status()).counters));
  return ExitCode::done;
}

bool RunSession::run_whole(const RunLayout& run, const Plan& plan, const std::function<void()>& reopen) {
  OpenRun open({run, plan}, settings_, monitor);
  const bool was_done = run.is_done();
  if (was_done) reopen_results(run, plan, monitor.patience());
  if (reopen) reopen();
  if (const auto failed = monitor.status.inherited().failure_time) open.go_back_for_change_since(*failed);
  if (path_exists(run.results()))
    monitor.notice(
        fmt::format("The earlier results stay in {} until new ones replace them.", to_text(run.results())));
  reserve_row_files(run, plan);
  reserve_results(run, plan, false);
  if (const auto note = lost_work_note(run, plan); !note.empty()) monitor.notice(note);
  if (plan.steps.raised) monitor.notice(step_count_note(plan, std::nullopt));
  announce(plan, open.newest().checkpoint.sequence > 0);
  if (const auto had = open.newest().checkpoint.changes; had > 0)
    monitor.notice(
        fmt::format("The run has had {}, which `stint inspect` lists.", count_text(had, "change")));
  open.open_stream(invocation_.replay);
  if (const auto rows = open.stream() ? open.stream()->rows_at_start() : 0;
      rows > 0 || monitor.status.inherited().rows_received > 0) {
    const auto lost = std::max(rows, monitor.status.inherited().rows_received) - rows;
    monitor.notice(fmt::format(
        "{}{} row {}.", lost == 0 ? "" : count_text(lost, "stored row") + " did not survive. ",
        invocation_.replay ? "Standard input is checked and skipped up to" : "Standard input continues at",
        rows));
  }

  const auto close = [&] {
    dismiss_workers(true);
    if (open.stream()) {
      monitor.status.set(&Status::rows_received, open.stream()->close());
      stream_fault_ = open.stream()->fault();
    }
  };
  bool finished = false;
  try {
    const auto moved = [&](const Cursor& cursor) {
      monitor.moved(position_of(plan, open.schedule(), cursor));
    };
    finished = work_through_pauses(
        run,
        [&](const AskRequest& request) {
          return lead().drive(open, {request, moved}) == DeviceSupervisor::Outcome::finished;
        },
        [&] { open.sync(); });
  } catch (const Error& error) {
    if (error.code() == ExitCode::storage) throw;
    close();
    open.sync();  // What was committed must also survive a power cut.
    throw;
  }
  close();
  // A finished run is done again if the very first of its further rows is refused.
  const bool refused = was_done && stream_fault_ && stream_fault_->code() == ExitCode::bad_input &&
                       open.stream()->close() == open.stream()->rows_at_start();
  if (!finished) open.sync();
  if (!finished && !refused) return false;
  return publish_whole(open, plan) && finished;
}

bool RunSession::publish_whole(OpenRun& open, Plan whole) {
  const bool flushes = flushes_last_checkpoint(whole);
  if (flushes) open.start_sync();
  // Windows cannot shorten a row file while a flush has it mapped.
  if (std::ranges::any_of(whole.buffers, &Buffer::has_row_file)) open.sync();
  // The results' manifest must not name the unchanged job.
  if (const auto had = open.newest().checkpoint.changes; had > 0)
    whole.identity["changes"] = std::to_string(had);
  const bool is_shown = publish_results(open.layout(), whole, std::array{open.as_part()}, monitor.patience(),
                                        [&] { flushes ? open.sync() : open.finish_sync(); });
  if (!is_shown) open.sync();
  return is_shown;
}

bool RunSession::run_divided(const RunLayout& run, const Plan& plan) {
  LocalShards shards(run, plan, settings_, monitor);
  announce(plan, monitor.counters().checkpoints > 0);
  bool finished = false;
  try {
    finished = work_through_pauses(
        run,
        [&](const AskRequest& request) { return DevicePool(shards, supervisors_, monitor, request).run(); },
        [&] { shards.sync(); });
  } catch (const Error& error) {
    if (error.code() != ExitCode::storage) shards.sync();
    throw;
  }
  if (finished) return shards.publish();
  shards.sync();
  return false;
}

bool RunSession::work_through_pauses(const RunLayout& run, const std::function<bool(const AskRequest&)>& work,
                                     const std::function<void()>& sync) {
  const auto is_pause_asked = [this] { return monitor.requests.is_pause_asked(); };
  return work_between_pauses([this] { return monitor.request(); }, is_pause_asked, work,
                             [&] {
                               dismiss_workers(false);
                               sync();
                               if (!is_pause_asked()) return;
                               for (pause(run); is_pause_asked();) nap(20ms);
                               go_on();
                             });
}

void RunSession::announce(const Plan& plan, bool resumed) {
  std::vector<std::string> names;
  std::vector<std::string> described;
  for (const auto& supervisor : supervisors_) {
    names.push_back(supervisor->device().name);
    const Watchdog& watchdog = supervisor->watchdog();
    described.push_back(names.back() + (watchdog.limit ? ", under a watchdog of " + to_text(watchdog) : ""));
  }
  monitor.status.set(&Status::device, fmt::format("{}", fmt::join(names, ", ")));
  monitor.emit({"started", fmt::format("{} {} on {}.", resumed ? "Resuming" : "Running", plan.name,
                                       fmt::join(described, " and "))});
}

void RunSession::dismiss_workers(bool in_a_hurry) {
  for (const auto& supervisor : supervisors_) supervisor->dismiss(in_a_hurry);
}

}  // namespace stint
