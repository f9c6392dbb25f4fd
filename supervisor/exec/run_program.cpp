#include "supervisor/exec/run_program.hpp"

#include "shared/platform/console.hpp"
#include "shared/platform/machine/slow_close.hpp"
#include "shared/platform/program_process.hpp"
#include "shared/platform/shortened_files.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/client_entrance.hpp"
#include "supervisor/exec/context_pool.hpp"
#include "supervisor/exec/diagnosis/hidden_calls.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/folder/search_paths.hpp"
#include "supervisor/exec/resume_program.hpp"
#include "supervisor/exec/watch/program_watch.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/session/session.hpp"

namespace stint {
namespace {

// The file is sparse, and only the part between two checkpoints is used.
constexpr std::uint64_t journal_capacity = gib;
constexpr Seconds between_looks = 10ms;
constexpr Seconds long_without_client = 10s;

// Runs one program from its start to its end. It tells next_step() what happens, and does as that says.
class ExecSession : Session {
 public:
  // A resume needs `spare`, in case its program must start once more.
  ExecSession(const ExecRequest& request, bool is_new_folder, const Path& client, ProgramProcess& program,
              ProgramProcess* spare)
      : Session(false, request.stop_after),
        request_(request),
        is_new_folder_(is_new_folder),
        client_(client),
        program_(&program),
        spare_(spare) {}

  ExitCode run() {
    is_listed = !request_.is_rehearsal;
    join_queue(run_, request_.queue);
    claim_exec_folder(run_, *this);
    while (state_ != ProgramState::over) {
      try {
        take(next_event());
      } catch (const std::exception& error) {
        // There is no run yet that could have failed.
        if (state_ == ProgramState::queued || start_failure_) throw;
        error_ = error.what();
        take(ProgramEvent::error);
      }
    }
    return exit_code_;
  }

 private:
  void take(ProgramEvent event) {
    const ProgramStep step = next_step(state_, event, ending_.value_or(ProgramEnding()));
    event_ = event;
    for (const ProgramAction action : step.actions) perform(action);
    state_ = step.state;
  }

  ProgramEvent next_event() {
    using enum ProgramEvent;
    switch (state_) {
      case ProgramState::queued:
        return begin(run_, name_, request_.settings, [this] { prepare_folder(); }) ? turn_came : stop_asked;
      case ProgramState::starting: return start_program() ? started : not_started;
      case ProgramState::stopped: return contexts_->has_failed() ? context_failed : nothing;
      case ProgramState::obstructed: return can_start_anew() ? may_start_anew : nothing;
      case ProgramState::ended:
        if (contexts_->has_failed()) return context_failed;
        unfinished_ = contexts_->unfinished_process(program_->id());
        return ending_->exit_code == 0 && unfinished_ ? left_work : program_ended;
      default: return look();
    }
  }

  void perform(ProgramAction action) {
    using Action = ProgramAction;
    switch (action) {
      case Action::announce: return announce();
      case Action::pause: return pause(run_);
      case Action::go_on: return go_on();
      case Action::end_pause: return end_pause();
      case Action::pass_on_signal: return watch_->pass_on_signal(state_, event_ == ProgramEvent::signalled);
      case Action::ask_program_to_end: return watch_->ask_to_end();
      case Action::stop_passing_on: return program_->stop_passing_on();
      case Action::kill_program: return program_->kill_all();
      case Action::release_descendants: return program_->release();
      case Action::note_signal: return contexts_->note_signal(true);
      case Action::take_checkpoints: return contexts_->take_checkpoints(longest_wait_for_checkpoint);
      case Action::note_coming_signal: return contexts_->note_signal(false);
      case Action::forget_signal: return contexts_->forget_signal();
      case Action::note_interruption: return contexts_->note_interruption();
      case Action::stop_workers: return contexts_->stop();
      case Action::abandon_workers: return contexts_->abandon();
      case Action::retire_finished: return contexts_->retire_finished();
      case Action::go_back: return contexts_->go_back_before_interruption(false);
      case Action::go_back_if_released: return contexts_->go_back_before_interruption(true);
      case Action::sync: return contexts_->sync();
      case Action::close_files: return close_files();
      case Action::start_anew: return start_anew();
      case Action::remove_contexts: return try_to_remove_contexts();
      case Action::keep_contexts: return keep_contexts();
      case Action::warn_if_unprotected:
        return warn_if_unprotected(has_signal(state_) ? "was stopped" : "ended");
      case Action::say_why_killed:
        return monitor.warning(fmt::format("Ending {}, {}", name_, watch_->why_killed(event_)));
      case Action::report_stop_in_queue:
        report(RunState::stopped, ExitCode::stopped,
               fmt::format("Stopped in the queue, before {} had begun.", name_));
        // Only a run that was stored before is worth keeping.
        if (!request_.resumes) remove_exec_folder(run_, false);
        return;
      case Action::report_no_start:
        request_.resumes ? monitor.halted(RunState::stopped, "The run is kept.")
                         : remove_exec_folder(run_, is_new_folder_);
        fail(start_failure_->is_missing ? program_not_found : program_cannot_run, "Cannot run {}: {}.",
             request_.program.command.front(), start_failure_->cause);
      case Action::report_stop:
        return report(RunState::stopped, ExitCode::stopped,
                      fmt::format("Stopped {} at a checkpoint.{} Next: stint resume {}", name_, loss_text(),
                                  command_word(run_.root)));
      case Action::report_difference: return report_refusal(*obstacle_, exec_failed);
      case Action::report_shortfall:
        return report_refusal(
            ending_text(*ending_) +
                " before it had caught up with its history.\nThe likely cause is missing or changed input, "
                "or a file that it wrote the first time.",
            static_cast<ExitCode>(ending_->exit_code));
      case Action::report_ending: return report_ending(*ending_);
      case Action::report_left_work: return report_left_work(*unfinished_);
      case Action::report_error: return monitor.failure(error_);
      case Action::report_failure:
        return report(RunState::failed, exec_failed,
                      fmt::format("The run of {} has failed. Do not trust its output.", name_));
    }
  }

  void prepare_folder() {
    survive_shortened_files();
    monitor.leave_terminal_to_program(request_.is_rehearsal ? Loudness::none
                                      : request_.quiet      ? Loudness::urgent
                                                            : Loudness::all);
    if (goes_on_with_stored_run(request_) != request_.resumes)
      refuse("Another supervisor has just changed {}.\nTry again.", to_text(run_.root));
    if (request_.resumes) {
      reopen_exec_folder(run_, request_.program, request_.settings);
    } else if (const auto kept = reset_exec_folder(run_, request_.program, request_.settings)) {
      monitor.notice(fmt::format("The files that were not Stint's are now in {}.", to_text(*kept)));
    }
  }

  bool start_program() {
    place_.emplace(absolute_path(run_.contexts()), journal_capacity);
    replace_file(journal::client_registration(run_.contexts()), to_text(client_) + '\n',
                 Durability::unflushed);
    histories_.emplace(run_, request_.program.history_bytes, request_.settings.sync_interval(), monitor);
    if (request_.resumes) stored_.emplace(run_, request_, *histories_, monitor, spare_ != nullptr);
    contexts_.emplace(
        ContextSetting{run_, request_, *place_, monitor, *histories_, stored_ ? &*stored_ : nullptr});
    watch_.emplace(*program_, *place_, monitor, name_, request_.program.grace.value_or(usual_grace));
    leave_signals_to_program();
    streams_ = stream_places();
    start_failure_ = program_->start();
    return !start_failure_;
  }

  void announce() {
    monitor.status.set(&Status::program_pid, program_->id());
    monitor.status.publish();
    served_since_ = Clock::now();
    if (request_.resumes && spare_ == nullptr) return;
    monitor.emit(
        {"started",
         request_.resumes
             ? fmt::format(
                   "Resuming {} from {}. It starts again, and needs no device until it has caught up.", name_,
                   to_text(run_.root))
             : fmt::format("Running {}, with its checkpoints in {}.", name_, to_text(run_.root))});
    if (!request_.runs_elsewhere) return;
    monitor.warning(
        fmt::format("{} runs in {}, as it did before.\nTo run it here instead, as for a copy of the "
                    "project, stop it and give its `stint exec` command again.",
                    name_, request_.program.working_folder));
  }

  // Serves the contexts once, and says what has happened. If nothing has, it waits a little.
  ProgramEvent look() {
    using enum ProgramEvent;
    const auto rings = place_->bell().rings();
    // An end that follows a signal is due to that signal, so the end is looked for first and judged last.
    const bool has_ended = watch_->has_ended(state_, [this] { return contexts_->is_serving(); });
    ending_ = watch_->ending();
    if (const auto event = watch_->signal_event(state_, contexts_->is_within_launch()); event != nothing)
      return event;
    contexts_->attend();
    if (const auto event = pause_event(); event != nothing) return event;
    check_program();
    if (has_differed()) return differed;
    if (const auto event = end_event(has_ended); event != nothing) return event;
    if (since(served_since_) > long_without_client && !std::exchange(has_looked_for_client_, true))
      warn_if_unprotected(fmt::format("has run for {}", time_text(long_without_client)));
    if (ending_) {
      program_->have_all_ended(between_looks);
    } else {
      place_->bell().wait(rings, between_looks);
    }
    return nothing;
  }

  ProgramEvent pause_event() {
    // A program that is on its way out keeps its device.
    const bool may_pause = !has_signal(state_) || state_ == ProgramState::carrying_on;
    const bool is_pause_asked = may_pause && monitor.requests.is_pause_asked();
    // A request to stop lifts the pause too, and the next look deals with that.
    if (may_pause && monitor.requests.is_stop_asked()) return ProgramEvent::nothing;
    // A context that is made during a pause gets no worker, so it does not interrupt the pause.
    const bool is_paused = contexts_->set_paused(is_pause_asked);
    if (state_ == ProgramState::paused)
      return is_pause_asked ? ProgramEvent::nothing : ProgramEvent::pause_lifted;
    return is_paused ? ProgramEvent::workers_paused : ProgramEvent::nothing;
  }

  // Most programs end at once, and no worker should be started for those.
  void end_pause() {
    remove_file(run_.pause_request());
    if (program_->have_all_ended(1s)) return;
    watch_->restart_clock();
    go_on();
  }

  void check_program() {
    if (has_met_shortened_file())
      fail(ExitCode::storage,
           "A file in {} was cut short, so the program was ended.\nKeep the program away from that folder, "
           "or choose another with --dir.",
           to_text(run_.contexts()));
    hidden_calls_.attend(*place_, name_, monitor);
    if (stored_) stored_->attend(has_signal(state_));
  }

  bool has_differed() { return stored_ && (obstacle_ = stored_->obstacle()).has_value(); }

  ProgramEvent end_event(bool has_ended) {
    const auto event = watch_->end_event(state_, has_ended);
    if (event != ProgramEvent::program_ended || !stored_ || state_ == ProgramState::interrupted ||
        state_ == ProgramState::stopping)
      return event;
    // A missing input must not cost the run, as it would if this counted as the program's end.
    return stored_->is_short_of_a_checkpoint(ending_->exit_code != 0) ? ProgramEvent::fell_short : event;
  }

  // The program has acted on answers that the device does not give again, so only a new process can go on.
  bool can_start_anew() {
    if (spare_ == nullptr || !stored_->has_failed_to_redo()) return false;
    if (rewind_streams(streams_)) return true;
    *obstacle_ +=
        "\nStint cannot start it once more without its history, because its input would be missing or its "
        "output repeated. That is not so in a terminal, with no pipe or redirection.";
    return false;
  }

  void start_anew() {
    monitor.warning(fmt::format(
        "{} {}\nIt starts once more, without its history. The earlier run is kept until this one is done.",
        name_, *obstacle_));
    reopen_exec_folder(run_, request_.program, request_.settings);
    program_ = std::exchange(spare_, nullptr);
    ending_.reset();
  }

  void warn_if_unprotected(const std::string& what) {
    if (place_->was_visited()) return;
    monitor.warning(
        fmt::format("WARNING: {} {} without loading Stint's OpenCL driver, so it is NOT PROTECTED.\n{}",
                    name_, what, advice_without_client(*program_, client_)));
  }

  // Windows cannot delete a file that is mapped.
  void close_files() {
    watch_.reset();
    contexts_.reset();
    if (stored_) stored_->conclude();
    stored_.reset();
    histories_.reset();
    place_.reset();
  }

  void keep_contexts() {
    if (!holds_work(run_)) return;
    contexts_->sync();
    const File made(early_end_mark(run_), File::Mode::update);
    monitor.notice(fmt::format(
        "{} carried on after a signal. In case it has ended early all the same, its checkpoints are kept.\n"
        "To go on from before the signal: stint resume {}",
        name_, command_word(run_.root)));
  }

  void try_to_remove_contexts() {
    if (request_.is_rehearsal) File(early_end_mark(run_), File::Mode::update).flush();
    if (path_exists(early_end_mark(run_))) return;
    try {
      remove_contexts(run_, [this](const Path& file) { late_freeing_.remove(file); });
    } catch (const Error& error) {
      // A driver may be slow to let a killed worker go, and its files with it.
      monitor.notice(fmt::format("{}\nYou may delete {}.", error.what(), to_text(run_.contexts())));
    }
  }

  void report(RunState state, ExitCode code, const std::string& message) {
    if (stored_) stored_->conclude();
    monitor.halted(state, message);
    exit_code_ = code;
  }

  std::string loss_text() {
    if (!histories_->is_any_short()) return "";
    return fmt::format(" Its history is short, so it will go on {}.",
                       resume_place_text(histories_->resumable()));
  }

  void report_refusal(const std::string& what, ExitCode code) {
    monitor.failure(fmt::format(
        "{} {}\nThe run is kept. Put that right and resume, or start over with: stint exec --fresh", name_,
        what));
    report(RunState::stopped, code, fmt::format("Stopped {}.", name_));
  }

  void report_ending(const ProgramEnding& ending) {
    ProgramRun ended = request_.program;
    ended.exit_code = ending.exit_code;
    write_sealed(run_.program(), ended, ending.was_killed ? Durability::flushed : Durability::unflushed);
    const Counters counters = monitor.counters();
    const RunState unless_done = ending.was_killed ? RunState::interrupted : RunState::failed;
    report(ending.exit_code == 0 ? RunState::done : unless_done, static_cast<ExitCode>(ending.exit_code),
           fmt::format("{} {} after {}, with {}.", name_, ending_text(ending),
                       time_text(Seconds(counters.elapsed_s)), count_text(counters.restarts, "restart")));
  }

  void report_left_work(const ContextPool::UnfinishedProcess& process) {
    monitor.warning(fmt::format("{} exited with status 0, but its process {} {}.", name_, process.id,
                                process.ending.was_killed ? "was killed" : ending_text(process.ending)));
    report(process.ending.was_killed ? RunState::interrupted : RunState::failed, ExitCode::done,
           "The run is kept. Next: stint resume " + command_word(run_.root));
  }

  const ExecRequest& request_;
  std::string name_ = program_name(request_.program);
  RunLayout run_{to_path(*request_.folder)};
  bool is_new_folder_;
  const Path& client_;
  ProgramProcess* program_;
  ProgramProcess* spare_;
  LateFreeing late_freeing_;
  std::optional<journal::MeetingPlace> place_;
  std::optional<Histories> histories_;
  std::optional<StoredRun> stored_;
  std::optional<ContextPool> contexts_;
  HiddenCalls hidden_calls_;
  std::optional<ProgramWatch> watch_;

  ProgramState state_ = ProgramState::queued;
  ExitCode exit_code_ = exec_failed;
  // These are the details of events, for the actions.
  ProgramEvent event_ = ProgramEvent::nothing;
  std::optional<StartFailure> start_failure_;
  std::optional<ProgramEnding> ending_;
  std::optional<ContextPool::UnfinishedProcess> unfinished_;
  std::optional<std::string> obstacle_;
  std::string error_;

  Clock::time_point served_since_;
  StreamPlaces streams_;  // They stood here when the program started.
  bool has_looked_for_client_ = false;
};

}  // namespace

ExitCode run_program(const ExecRequest& request) {
  const ExecRequest whole = complete_from_folder(request);
  const Path folder = to_path(*whole.folder);
  const bool is_new_folder = !path_exists(folder);
  try {
    const Path client = find_client_library();
    // This comes before the session opens a file or starts a thread.
    const auto command = command_to_start(whole.program);
    const auto setting = client_setting(absolute_path(RunLayout{folder}.contexts()), client);
    ProgramProcess program(command, setting);
    std::optional<ProgramProcess> spare;
    if (whole.resumes) spare.emplace(command, setting);
    return ExecSession(whole, is_new_folder, client, program, spare ? &*spare : nullptr).run();
  } catch (const Error&) {
    // On Windows a deleted file stays in its folder until the session has closed it.
    if (is_new_folder) remove_folder_if_empty(folder);
    throw;
  }
}

}  // namespace stint
