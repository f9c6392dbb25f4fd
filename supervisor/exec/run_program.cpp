#include "supervisor/exec/run_program.hpp"

#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "shared/platform/program_process.hpp"
#include "shared/platform/shortened_files.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/client_driver.hpp"
#include "supervisor/exec/client_entrance.hpp"
#include "supervisor/exec/context_pool.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/resume_program.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/registry/queue_place.hpp"
#include "supervisor/registry/run_list.hpp"

namespace stint {
namespace {

// The file is sparse, and only the part between two checkpoints is used.
constexpr std::uint64_t journal_capacity = gib;
constexpr std::uint64_t usual_history_bytes = 4 * gib;
constexpr Seconds between_looks = 10ms;
constexpr Seconds long_without_client = 10s;
// A program that is stopped has this long to tidy up before it is killed.
constexpr Seconds time_to_tidy_up = 1s;

// Watches one program from its start to its end, and decides what that end means.
class ExecSession {
 public:
  ExecSession(const ExecRequest& request, bool is_new_folder)
      : request_(request),
        name_(program_name(request.program)),
        run_{to_path(*request.folder)},
        client_(find_client_library()),
        program_(request.program.command, client_setting(absolute_path(run_.contexts()), client_)),
        is_new_folder_(is_new_folder),
        queue_place_(run_, request.queue),
        lock_(claim_exec_folder(run_)),
        monitor_(false, request.stop_after) {}

  ExitCode run() {
    catch_stop_signals();
    survive_shortened_files();
    monitor_.leave_terminal_to_program(request_.quiet);
    if (goes_on_with_stored_run(request_) != request_.resumes)
      refuse("Another supervisor has just changed {}.\nTry again.", to_text(run_.root));
    if (request_.resumes) {
      reopen_exec_folder(run_, request_.program, request_.settings);
    } else if (const auto kept = reset_exec_folder(run_, request_.program, request_.settings)) {
      monitor_.notice(fmt::format("The files that were not Stint's are now in {}.", to_text(*kept)));
    }
    monitor_.attach(run_, name_);
    remember_run(run_);
    if (!queue_place_.wait_for_turn({}, monitor_)) return end_in_queue();
    set_awake(true);
    std::optional<StartFailure> failure;
    try {
      place_.emplace(absolute_path(run_.contexts()), journal_capacity);
      register_client(run_, client_);
      histories_.emplace(run_, request_.program.history_bytes.value_or(usual_history_bytes),
                         request_.settings.sync_interval(), monitor_);
      if (request_.resumes) stored_.emplace(run_, request_.program, monitor_);
      contexts_.emplace(
          ContextSetting{run_, request_, *place_, monitor_, *histories_, stored_ ? &*stored_ : nullptr});
      failure = program_.start();
      if (!failure) return supervise();
    } catch (const std::exception& error) {
      program_.kill_all();
      contexts_.reset();
      monitor_.failure(error.what());
      return end_in_failure();
    }
    contexts_.reset();
    stored_.reset();
    place_.reset();
    request_.resumes ? monitor_.ended(RunState::stopped, "The run is kept.")
                     : remove_exec_folder(run_, is_new_folder_);
    fail(failure->is_missing ? program_not_found : program_cannot_run, "Cannot run {}: {}.",
         request_.program.command.front(), failure->cause);
  }

 private:
  ExitCode supervise() {
    monitor_.set_program(program_.id());
    monitor_.started(
        request_.resumes
            ? fmt::format("Resuming {} from {}. It starts again, and needs no device until it has caught up.",
                          name_, to_text(run_.root))
            : fmt::format("Running {}, with its checkpoints in {}.", name_, to_text(run_.root)));
    contexts_->publish_catalogue([this] { return !program_.ending(0s) && !is_stop_asked(); });
    serve_contexts();
    contexts_->note_interruption();
    if (const auto text = obstacle()) return end_in_refusal(fmt::format("{} {}", name_, *text));
    // Ctrl-C reaches the program too, so an end that follows it counts as the stop.
    const auto ending = program_.ending(0s);
    if (stop_signalled() || (is_stop_asked() && (!ending || contexts_->is_serving()))) return end_in_stop();
    return end_with_program(*ending);
  }

  [[nodiscard]] std::optional<std::string> obstacle() const {
    return stored_ ? stored_->obstacle() : std::nullopt;
  }

  [[nodiscard]] bool is_stop_asked() {
    stop_asked_ = stop_asked_ || monitor_.request() == Request::stop;
    return stop_asked_;
  }

  // Returns once the program has ended and needs no more of the device, or the user asks to stop.
  void serve_contexts() {
    const auto began = Clock::now();
    bool told_of_client = false;
    bool told_of_children = false;
    bool told_of_upload = false;
    while (true) {
      const auto rings = place_->bell().rings();
      const auto ending = program_.ending(0s);
      contexts_->attend();
      attend_to_pause();
      if (has_met_shortened_file())
        fail(ExitCode::storage,
             "A file in {} was cut short, so the program was ended.\nKeep the program away from that folder, "
             "or choose another with --dir.",
             to_text(run_.contexts()));
      if (const char* variable = place_->changed_variable()) {
        refuse(
            "{0} has changed {1}, but the driver runs in Stint's own process and would not see that.\n"
            "Set {1} to the same value before you start Stint. For several values, use one `stint exec` "
            "each, with its own --dir.",
            name_, variable);
      }
      if (stored_ && stored_->has_met_other_upload() && !std::exchange(told_of_upload, true))
        monitor_.notice(name_ +
                        " uploads other bytes than before, or passes other structs. Going on with the "
                        "earlier ones, with --inexact.");
      if (obstacle()) return;
      if (is_stop_asked() || (ending && (ending->signal || !contexts_->is_serving()))) return;
      if (ending && !std::exchange(told_of_children, true))
        monitor_.notice(name_ + " has ended. Waiting for the processes that it left using OpenCL.");
      if (!place_->was_visited() && since(began) > long_without_client &&
          !std::exchange(told_of_client, true))
        warn_of_no_client(fmt::format("has run for {}", time_text(long_without_client)));
      place_->bell().wait(rings, between_looks);
    }
  }

  // A context that is made during a pause gets no worker, so it does not interrupt the pause.
  void attend_to_pause() {
    const bool is_asked = monitor_.is_pause_asked();
    if (is_stop_asked()) return;
    const bool is_complete = contexts_->set_paused(is_asked);
    if (is_asked && !is_complete) return;
    if (std::exchange(is_paused_, is_asked) == is_asked) return;
    monitor_.set_paused(is_paused_);
    set_awake(!is_paused_);
  }

  void set_awake(bool wanted) {
    awake_ = wanted && !request_.settings.allow_sleep.value_or(false) ? keep_awake() : nullptr;
  }

  void warn_of_no_client(const std::string& what) {
    monitor_.warning(
        fmt::format("WARNING: {} {} without loading Stint's OpenCL driver, so it is NOT PROTECTED.\n{}",
                    name_, what, advice_without_client(program_, client_)));
  }

  // The program has not begun, so only a run that was stored before is worth keeping.
  ExitCode end_in_queue() {
    monitor_.ended(RunState::stopped, fmt::format("Stopped in the queue, before {} had begun.", name_));
    if (!request_.resumes) remove_exec_folder(run_, false);
    return ExitCode::stopped;
  }

  ExitCode end_in_stop() {
    contexts_->stop();
    program_.ask_to_end();
    stop_signalled() ? contexts_->go_back_before_interruption(false) : contexts_->retire_finished();
    contexts_->sync();
    program_.ending(time_to_tidy_up);
    program_.kill_all();
    if (!place_->was_visited()) warn_of_no_client("was stopped");
    if (contexts_->has_failed()) return end_in_failure();
    monitor_.ended(RunState::stopped,
                   fmt::format("Stopped {} at a checkpoint. Next: stint {} {}", name_,
                               histories_->are_kept() ? "resume" : "inspect", command_word(run_.root)));
    return ExitCode::stopped;
  }

  // The contexts that have gone on may have been given the changed input too, so they get no last checkpoint.
  ExitCode end_in_refusal(const std::string& what, ExitCode code = exec_failed) {
    program_.kill_all();
    contexts_->abandon();
    contexts_->sync();
    monitor_.failure(fmt::format(
        "{}\nThe run is kept. Put that right and resume, or start over with: stint exec --fresh", what));
    monitor_.ended(RunState::stopped, fmt::format("Stopped {}.", name_));
    return code;
  }

  ExitCode end_with_program(const ProgramEnding& ending) {
    // A missing input must not cost the run, as it would if this counted as the program's end.
    if (stored_ && !ending.was_killed && stored_->is_short_of_a_checkpoint(ending.exit_code != 0)) {
      return end_in_refusal(
          fmt::format("{} {} before it had caught up with its history.\nThe likely cause is missing or "
                      "changed input, or a file that it wrote the first time.",
                      name_, ending_text(ending)),
          ending.exit_code == 0 ? exec_failed : static_cast<ExitCode>(ending.exit_code));
    }
    ending.signal ? program_.kill_all() : program_.release();
    contexts_->abandon();
    if (!place_->was_visited()) warn_of_no_client("ended");
    if (contexts_->has_failed()) return end_in_failure();

    // A program can handle any signal but SIGKILL, and then raise it again.
    constexpr int killed_outright = 128 + 9;
    if (ending.exit_code != 0)
      contexts_->go_back_before_interruption(!ending.was_killed || ending.exit_code == killed_outright);
    if (ending.was_killed) contexts_->sync();
    contexts_.reset();
    stored_.reset();
    histories_.reset();
    place_.reset();  // Windows cannot delete a file that is mapped.
    try {
      if (ending.exit_code == 0) remove_contexts(run_);
    } catch (const Error& error) {
      // A driver may be slow to let a killed worker go, and its files with it.
      monitor_.notice(fmt::format("{}\nYou may delete {}.", error.what(), to_text(run_.contexts())));
    }
    ProgramRun ended = request_.program;
    ended.exit_code = ending.exit_code;
    write_sealed(run_.program(), ended, ending.was_killed ? Durability::flushed : Durability::unflushed);

    const Counters counters = monitor_.counters();
    monitor_.ended(
        ending.exit_code == 0 ? RunState::done
        : ending.was_killed   ? RunState::interrupted
                              : RunState::failed,
        fmt::format("{} {} after {}, with {}.", name_, ending_text(ending),
                    time_text(Seconds(counters.elapsed_s)), count_text(counters.restarts, "restart")));
    return static_cast<ExitCode>(ending.exit_code);
  }

  ExitCode end_in_failure() {
    monitor_.ended(RunState::failed,
                   fmt::format("The run of {} has failed. Do not trust its output.", name_));
    return exec_failed;
  }

  const ExecRequest& request_;
  std::string name_;
  RunLayout run_;
  Path client_;
  ProgramProcess program_;  // This comes before every member that opens a file or starts a thread.
  bool is_new_folder_;
  QueuePlace queue_place_;
  FileLock lock_;
  Monitor monitor_;
  std::optional<journal::MeetingPlace> place_;
  std::optional<Histories> histories_;
  std::optional<StoredRun> stored_;
  std::optional<ContextPool> contexts_;
  std::shared_ptr<void> awake_;
  bool stop_asked_ = false;
  bool is_paused_ = false;
};

}  // namespace

ExitCode run_program(const ExecRequest& request) {
  const ExecRequest settled = settle_with_folder(request);
  const Path folder = to_path(*settled.folder);
  const bool is_new_folder = !path_exists(folder);
  try {
    return ExecSession(settled, is_new_folder).run();
  } catch (const Error&) {
    // On Windows a deleted file stays in its folder until the session has closed it.
    if (is_new_folder) remove_folder_if_empty(folder);
    throw;
  }
}

}  // namespace stint
