#include "supervisor/report/monitor.hpp"

#include <algorithm>

#include "shared/platform/console.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

Monitor::Monitor(bool json, std::optional<Seconds> stop_after) : json_(json), stop_after_(stop_after) {}

void Monitor::attach(const RunLayout& run, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  remove_file(run.stop_request());
  remove_file(run.finish_request());
  remove_file(run.pause_request());
  run_ = run;
  log_.emplace(run.events());
  inherited_ = try_read_sealed<Status>(run.status()).value_or(Status());
  status_.state = RunState::running;
  status_.job = name;
  status_.last_failure = inherited_.last_failure;
  status_.checkpoint_time = inherited_.checkpoint_time;
  status_.rows_received = inherited_.rows_received;
  status_.counters += inherited_.counters;
  publish();
}

void Monitor::leave_terminal_to_program(bool quiet) {
  beside_program_ = true;
  quiet_ = quiet;
}

Request Monitor::request() const {
  if (stop_signalled() || (stop_after_ && !queued_ && since(began_) >= *stop_after_)) return Request::stop;
  if (run_ && path_exists(run_->stop_request())) return Request::stop;
  return finish_asked_ || (run_ && path_exists(run_->finish_request())) ? Request::finish : Request::none;
}

bool Monitor::is_pause_asked() const {
  return run_ && path_exists(run_->pause_request()) && request() == Request::none;
}

void Monitor::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  if (paused == paused_since_.has_value()) return;
  if (paused_since_) earlier_pauses_ += since(*paused_since_);
  paused_since_ = paused ? std::optional(Clock::now()) : std::nullopt;
  status_.state = paused ? RunState::paused : RunState::running;
  status_.rates = {};
  meter_ = {};
  if (paused) {
    workers_.clear();
    console_.set_progress("");
    emit({"paused", "Paused, and the device is free. Next: stint resume " + command_word(run_->root)});
  } else if (request() != Request::stop) {
    emit({"resumed", "Going on."});
  }
  publish();
}

void Monitor::set_queued(bool queued) {
  const std::scoped_lock lock(mutex_);
  queued_ = queued;
  began_ = logged_line_ = Clock::now();
  status_.state = queued ? RunState::queued : RunState::running;
  publish();
}

Patience Monitor::patience() {
  return {[this](const std::string& line) { notice(line); }, [this] { return request() == Request::stop; }};
}

void Monitor::count(const Counters& more) {
  const std::scoped_lock lock(mutex_);
  status_.counters += more;
}

void Monitor::count_at_least(const Counters& stored) {
  const std::scoped_lock lock(mutex_);
  // The status file is not flushed, so after a power cut a checkpoint may have newer counters.
  if (stored.checkpoints > status_.counters.checkpoints) status_.counters = stored;
}

Counters Monitor::counters() const {
  const std::scoped_lock lock(mutex_);
  Counters now = status_.counters;
  if (!queued_)
    now.elapsed_s += (Seconds(paused_since_.value_or(Clock::now()) - began_) - earlier_pauses_).count();
  return now;
}

void Monitor::set_worker(const void* owner, std::optional<int> id) {
  const std::scoped_lock lock(mutex_);
  workers_.erase(owner);
  if (id) workers_[owner] = *id;
  publish();
}

void Monitor::set_program(int id) {
  const std::scoped_lock lock(mutex_);
  status_.program_pid = id;
  publish();
}

void Monitor::set_device(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  status_.device = name;
}

void Monitor::set_interval(Seconds interval) {
  const std::scoped_lock lock(mutex_);
  status_.checkpoint_interval_s = interval.count();
}

void Monitor::set_rows_received(std::uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  status_.rows_received = rows;
}

void Monitor::moved(const Position& position) {
  const std::scoped_lock lock(mutex_);
  // A program's progress is that of one launch, so its rate begins anew with the next.
  if (beside_program_ && position.steps_done != status_.position.steps_done) meter_ = {};
  status_.position = position;
  if (since(published_) < 200ms) return;
  status_.rates = meter_.sample(position, Clock::now());
  publish();
  if (beside_program_) return;
  Status shown = status_;
  shown.counters = counters();
  if (const auto terminal = error_terminal()) {
    console_.set_progress(progress_line(shown, terminal->columns, console_.has_colour()));
  } else if (since(logged_line_) >= std::clamp<Seconds>(since(began_) / 4, 10s, 10min)) {
    logged_line_ = Clock::now();
    console_.say(progress_line(shown, std::nullopt, false));
  }
}

void Monitor::publish() {
  published_ = Clock::now();
  if (!run_) return;
  Status now = status_;
  now.counters = counters();
  for (const auto& worker : workers_) now.worker_pids.push_back(worker.second);
  try {
    write_sealed(run_->status(), now, Durability::unflushed);
  } catch (const Error&) {
    // The run does not need the status file. A full disk is reported by the next write that matters.
  }
}

void Monitor::emit(Event event, bool is_urgent) {
  const std::scoped_lock lock(mutex_);
  event.time = wall_time();
  const auto line = to_json_line(event);
  const bool routine = event.checkpoint.has_value();
  if (log_) log_->append(line, routine);
  if (json_) console_.print(line, routine);
  if (routine || (quiet_ && !is_urgent)) return;
  if (beside_program_) return console_.say("stint: " + event.message);
  // The error of a failed job is printed by main().
  if (event.event != "failed") console_.say(event.message);
}

void Monitor::started(const std::string& message) { emit({"started", message}); }

void Monitor::notice(const std::string& message) { emit({"notice", message}); }

void Monitor::warning(const std::string& message) { emit({"notice", message}, true); }

void Monitor::failure(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  status_.last_failure = message;
  emit({"failure", message}, true);
  publish();
}

void Monitor::checkpoint(const Checkpoint& checkpoint, std::uint64_t steps_done,
                         std::optional<std::uint64_t> shard) {
  const std::scoped_lock lock(mutex_);
  status_.checkpoint_time = checkpoint.time;
  const Snapshot& snapshot = checkpoint.snapshot;
  emit({.event = "checkpoint",
        .message = fmt::format("Checkpoint {}.", checkpoint.sequence),
        .checkpoint = {{checkpoint.sequence, steps_done, snapshot.progress, snapshot.cursor, shard}}});
}

void Monitor::ended(RunState state, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  status_.state = state;
  if (state == RunState::failed && !beside_program_) status_.last_failure = message;
  if (state == RunState::failed) status_.failure_time = wall_time();
  workers_.clear();
  status_.program_pid.reset();
  console_.set_progress("");
  emit({to_text(state), message});
  publish();
}

}  // namespace stint
