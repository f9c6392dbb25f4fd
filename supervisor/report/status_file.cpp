#include "supervisor/report/status_file.hpp"

#include "shared/base/error.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/report/kernel_table.hpp"

namespace stint {

void StatusFile::attach(const Path& file, const std::string& name) {
  const Lock lock(mutex_);
  file_ = file;
  inherited_ = try_read_sealed<Status>(file).value_or(Status());
  status_.state = RunState::running;
  status_.job = name;
  status_.last_failure = inherited_.last_failure;
  status_.checkpoint_time = inherited_.checkpoint_time;
  status_.resumable = inherited_.resumable;
  status_.rows_received = inherited_.rows_received;
  status_.counters += inherited_.counters;
  status_.kernels = inherited_.kernels;
  status_.watchdog_s = inherited_.watchdog_s;
  write();
}

void StatusFile::count(const Counters& more) {
  const Lock lock(mutex_);
  status_.counters += more;
}

KernelRecord StatusFile::count_kernel(const KernelRecord& more, std::optional<double> watchdog_s) {
  const Lock lock(mutex_);
  // A resume may have another device or limit than the last supervisor had.
  if (!std::exchange(knows_watchdog_, true)) status_.watchdog_s.reset();
  if (watchdog_s) status_.watchdog_s = std::min(*watchdog_s, status_.watchdog_s.value_or(*watchdog_s));
  return add_to_kernels(status_.kernels, more);
}

Status StatusFile::current() const {
  const Lock lock(mutex_);
  return status_;
}

void StatusFile::count_at_least(const Counters& stored) {
  const Lock lock(mutex_);
  // The status file is not flushed, so after a power cut a checkpoint may have newer counters.
  if (stored.checkpoints > status_.counters.checkpoints) status_.counters = stored;
}

Seconds StatusFile::elapsed() const { return before_pause_ + (working_since_ ? since(*working_since_) : 0s); }

Counters StatusFile::counters() const {
  const Lock lock(mutex_);
  Counters now = status_.counters;
  now.elapsed_s += elapsed().count();
  return now;
}

void StatusFile::publish() {
  const Lock lock(mutex_);
  write();
}

void StatusFile::set_state(RunState state) {
  const Lock lock(mutex_);
  status_.state = state;
  if (status_.has_supervisor()) {
    before_pause_ = state == RunState::queued ? 0s : elapsed();
    working_since_ = state == RunState::running ? std::optional(Clock::now()) : std::nullopt;
    status_.rates = {};
    meter_ = {};
  } else {
    status_.program_pid.reset();
  }
  if (state != RunState::queued && state != RunState::running) workers_.clear();
  if (state == RunState::failed) status_.failure_time = wall_time();
  write();
}

void StatusFile::set_long_launch(const void* owner, const std::optional<LongLaunch>& launch) {
  const Lock lock(mutex_);
  long_launches_.erase(owner);
  if (launch) long_launches_[owner] = *launch;
}

void StatusFile::set_worker(const void* owner, std::optional<int> id) {
  const Lock lock(mutex_);
  workers_.erase(owner);
  if (id) workers_[owner] = *id;
  write();
}

std::optional<Status> StatusFile::moved(const Position& position, bool rate_begins_anew) {
  const Lock lock(mutex_);
  if (rate_begins_anew) meter_ = {};
  status_.position = position;
  if (since(written_) < 200ms) return std::nullopt;
  status_.rates = meter_.sample(position, Clock::now());
  return write();
}

Status StatusFile::write() {
  written_ = Clock::now();
  Status now = status_;
  now.counters.elapsed_s += elapsed().count();
  for (const auto& worker : workers_) now.worker_pids.push_back(worker.second);
  for (const auto& [owner, launch] : long_launches_) {
    if (!now.long_launch || now.long_launch->time_s < launch.time_s) now.long_launch = launch;
  }
  try {
    if (!file_.empty()) write_sealed(file_, now, Durability::unflushed);
  } catch (const Error&) {
    // The run does not need the status file. A full disk is reported by the next write that matters.
  }
  return now;
}

}  // namespace stint
