#include "supervisor/device/device_supervisor.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/device/checked_drivers.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/long_kernels.hpp"

namespace stint {
namespace {

// The wait for a missing device starts at the first of these, and doubles up to the second.
constexpr Seconds first_device_wait = 50ms;
constexpr Seconds longest_device_wait = 5s;
// A stop does not wait for a slice that has been running for this long.
constexpr Seconds long_slice = 3s;
constexpr Seconds between_reset_limit_checks = 250ms;

}  // namespace

DeviceSupervisor::DeviceSupervisor(DeviceKey key, DeviceInfo device, const Settings& settings,
                                   RunEvents& events, StartWorker start_worker,
                                   std::unique_ptr<WatchedWorker> first)
    : key_(std::move(key)),
      device_(std::move(device)),
      slice_(settings.slice.value_or(Tuning().slice)),
      suspended_(settings.suspend.value_or(std::vector<std::string>())),
      long_kernels_(remembered_long_kernels()),
      events_(events),
      start_worker_(std::move(start_worker)),
      failures_(device_, settings, events),
      recheck_(settings.recheck_percent.value_or(0)),
      interval_(settings.checkpoint_every, settings.sync_interval()),
      worker_(std::move(first)) {
  events_.set_interval(interval_.value());
}

void DeviceSupervisor::check_driver() {
  while (true) {
    try {
      return check_driver_of(await_device(nullptr), nullptr);
    } catch (const WorkerFailure& failure) {
      recover(failure, nullptr);
    }
  }
}

std::vector<KernelInfo> DeviceSupervisor::describe(const ProgramSource& program) {
  while (!kernels_) {
    try {
      connect(program, nullptr);
    } catch (const WorkerFailure& failure) {
      recover(failure, nullptr);
    }
  }
  for (const auto& name : suspended_) {
    if (name != "all" && std::ranges::count(*kernels_, name, &KernelInfo::name) == 0)
      refuse("--suspend: the job has no kernel '{}'. It has: {}.", name,
             fmt::join(list_of(*kernels_, &KernelInfo::name), ", "));
  }
  return *kernels_;
}

DeviceSupervisor::Outcome DeviceSupervisor::drive(SupervisedWork& work, const Hooks& hooks) {
  hooks_ = hooks;
  if (worker_) events_.set_worker(this, worker_->id());
  while (true) {
    try {
      if (run_attempt(work).finished) return Outcome::finished;
      attend(&work);
    } catch (const WorkerFailure& failure) {
      recover(failure, &work);
    } catch (const Interrupted&) {
      if (attempt_ || !kernels_) retire_worker(&work);
      return Outcome::stopped;
    } catch (const Error&) {
      work.inputs_were_touched();  // An input that has changed is the better explanation.
      throw;
    }
  }
}

void DeviceSupervisor::dismiss(bool in_a_hurry) {
  if (const auto spare = spare_.take(); spare && !in_a_hurry) spare->end();
  if (worker_ && in_a_hurry) return worker_->kill();
  retire_worker(nullptr);
}

std::unique_ptr<WatchedWorker> DeviceSupervisor::release_worker() {
  kernels_.reset();
  was_spare_ = false;
  events_.set_worker(this, std::nullopt);
  return std::move(worker_);
}

report::Saved DeviceSupervisor::run_attempt(SupervisedWork& work) {
  wait_out_reset_limit(&work);
  start_attempt(work, next_attempt(work));
  while (true) {
    const bool twice = recheck_.covers_next();
    const Seconds due = failures_.recovery().checkpoint_due(interval_.value());
    const Seconds latest = failures_.recovery().is_hurried() ? due : interval_.latest();
    auto saved = next_checkpoint(work, {to_text(work.slots().lend()), due, twice, latest});
    // Only a stop leaves work-items in the middle here, and no second attempt would leave them in the same
    // place.
    const bool is_repeatable = saved.snapshot.cursor.fuel == 0;
    if (saved.doubtful && !is_repeatable) return saved;
    if ((twice || saved.doubtful) && is_repeatable) saved = confirm(work, saved);
    commit(work, saved);
    if (saved.last) return saved;
  }
}

order::Start DeviceSupervisor::next_attempt(SupervisedWork& work, const std::optional<Cursor>& until) {
  auto description = work.describe_attempt(device_, failures_.memory_limit(), until);
  memory_bytes_ = description.memory_bytes;
  const Stored& from = work.slots().newest();
  Tuning tuning{.slice = slice_,
                .watchdog = watchdog().limit,
                .slow_ranges = from.snapshot().slow_ranges,
                .long_kernels = long_kernels_,
                .suspended = suspended_,
                .crashed_builds = crashed_builds_};
  failures_.recovery().adjust(tuning);
  return {std::move(description.text),
          tuning,
          from.checkpoint.sequence == 0 ? "" : to_text(from.slot),
          from.snapshot(),
          until,
          description.source};
}

void DeviceSupervisor::start_attempt(SupervisedWork& work, const order::Start& start) {
  // A worker builds one program in its life.
  if (kernels_ && program_ != work.program()) retire_worker(&work);
  connect(work.program(), &work);
  worker_->start_attempt(start);
  attempt_ = {.is_repeat = start.until.has_value()};
}

report::Saved DeviceSupervisor::next_checkpoint(SupervisedWork& work, const order::Lend& lend) {
  worker_->send(lend);
  auto saved = worker_->await_checkpoint([&] { attend(&work); });
  count_work();
  if (saved.last) attempt_.reset();
  distrust_worker_after_sleep();
  return saved;
}

// Repeats the work since the newest checkpoint until two attempts agree. Each attempt overwrites the slot and
// any new rows, so the last attempt is the one that counts.
report::Saved DeviceSupervisor::confirm(SupervisedWork& work, const report::Saved& first) {
  if (!first.last) retire_worker(&work);
  const auto digest_of = [&](report::Saved saved) {
    saved.snapshot.digest = saved.work_digest;
    return work.digest_of_work(saved.snapshot);
  };
  recheck_.begin(digest_of(first), first.doubtful);
  while (true) {
    start_attempt(work, next_attempt(work, first.snapshot.cursor));
    auto again = next_checkpoint(work, {to_text(work.slots().lend())});
    const auto verdict = recheck_.compare(digest_of(again));
    if (verdict == RecheckPolicy::Verdict::ask_another_worker) {
      retire_worker(&work);
      continue;
    }
    if (verdict == RecheckPolicy::Verdict::device_erred) {
      events_.count({.restarts = 1});
      events_.failure(
          fmt::format("The device is faulty: {} did the same work three times, and once got another result. "
                      "That one was discarded.",
                      device_.name));
    }
    again.finished |= first.finished && !first.ended_itself;
    if (again.finished) again.snapshot.progress = 1;
    return again;
  }
}

void DeviceSupervisor::commit(SupervisedWork& work, const report::Saved& saved) {
  const bool is_new = work.slots().newest().snapshot().cursor.before(saved.snapshot.cursor);
  if (!is_new && !saved.finished) return;
  if (work.inputs_were_touched())
    throw WorkerFailure(WorkerFailure::Kind::doubted, "An input was touched, and is the same as before");
  if (auto preparation = work.prepare_commit(saved.snapshot); preparation.valid()) {
    // After its last checkpoint, a worker is idle and says nothing.
    if (!saved.last) worker_->watch_during(preparation, [this] { hear_worker(); });
    preparation.get();
  }
  work.commit(saved.snapshot, device_.name);
  failures_.progressed(saved.snapshot.cursor);
  // The last checkpoint and those after a failure make the slices wait, so their cost is not typical.
  if (!saved.last && !failures_.recovery().is_hurried()) interval_.record_cost(saved.cost);
}

void DeviceSupervisor::connect(const ProgramSource& program, SupervisedWork* work) {
  if (kernels_) return;
  if (!worker_) {
    worker_ = spare_.take();
    was_spare_ = worker_ != nullptr;
    if (worker_) events_.set_worker(this, worker_->id());
  }
  try {
    connect_worker(program, work);
  } catch (const WorkerError&) {
    if (!was_spare_) throw;
    retire_worker(work);
    connect_worker(program, work);
  }
}

void DeviceSupervisor::connect_worker(const ProgramSource& program, SupervisedWork* work) {
  const auto attending = [&] { attend(work); };
  const auto number = await_device(work);
  const DeviceInfo& found = worker_->devices(attending)[number];
  if (found.platform != device_.platform || found.driver != device_.driver) {
    events_.notice(
        fmt::format("The driver of {} has changed from \"{} {}\" to \"{} {}\". Going on with that one.",
                    device_.name, device_.platform, device_.driver, found.platform, found.driver));
    device_.platform = found.platform;
    device_.driver = found.driver;
    failures_.set_device(device_);
  }
  if (!has_passed_check(driver_of(worker_->listing(attending), number))) check_driver_of(number, work);
  kernels_ = worker_->build({number, program, work != nullptr && work->spans_platform()},
                            failures_.recovery().patience(), attending);
  program_ = program;
}

void DeviceSupervisor::check_driver_of(std::size_t number, SupervisedWork* work) {
  const auto attending = [&] { attend(work); };
  const CheckedDriver driver = driver_of(worker_->listing(attending), number);
  wait_out_reset_limit(work);
  try {
    worker_->check_driver(number, attending);
  } catch (const WorkerFailure& failure) {
    if (failure.phase.checks_driver) forget_pass(driver);
    throw;
  }
  if (!remember_pass(driver)) {
    events_.notice(fmt::format("Cannot write to {}, so Stint will check itself on this driver in each run.",
                               to_text(user_state_folder())));
  }
}

std::size_t DeviceSupervisor::await_device(SupervisedWork* work) {
  const auto attending = [&] { attend(work); };
  for (Seconds delay = first_device_wait;; delay = std::min(2 * delay, longest_device_wait)) {
    if (!worker_) {
      worker_ = std::make_unique<WatchedWorker>(start_worker_());
      events_.set_worker(this, worker_->id());
    }
    // A driver that is being reset or replaced may list nothing, hang or crash for a while.
    std::optional<std::size_t> number;
    std::string trouble = "it is not listed";
    try {
      number = find_device(worker_->devices(attending), key_);
    } catch (const WorkerFailure& failure) {
      if (failure.kind == WorkerFailure::Kind::error) events_.count({.restarts = 1});
      trouble = failure.what();
    }
    if (number) return *number;
    retire_worker(work);
    if (delay == 2 * first_device_wait)
      events_.notice(fmt::format("{} has gone: {}. Waiting for it to come back.", key_.name, trouble));
    pause(delay, work);
  }
}

void DeviceSupervisor::count_work(bool is_told) {
  events_.count(worker_->take_counters());
  if (const auto news = worker_->take_kernel_news(); !news.empty())
    events_.count_kernels(news, watchdog().limit, is_told);
  // A worker knows better what a checkpoint of its memory costs.
  const Seconds interval = std::max(interval_.value(), worker_->phase().checkpoint_interval);
  if (std::exchange(shown_interval_, interval) != interval) events_.set_interval(interval);
}

void DeviceSupervisor::recover(const WorkerFailure& failure, SupervisedWork* work) {
  // A reset may have spoilt a driver that was loaded before it, so only a new worker can tell how the device
  // is.
  if (was_spare_ && worker_->attempts() <= 1 && !worker_->has_sliced() && !failure.phase.checks_driver)
    return retire_worker(work);
  if (worker_) count_work(failure.kind == WorkerFailure::Kind::overrun);
  retire_worker(work);
  if (failure.phase.builds_rewritten != 0 && failure.kind == WorkerFailure::Kind::error &&
      !failure.looks_like_reset)
    crashed_builds_.push_back(failure.phase.builds_rewritten);
  failures_.handle(failure, work, memory_bytes_);
  if (work != nullptr) work->note_failure(failure);
}

void DeviceSupervisor::retire_worker(SupervisedWork* work) {
  attempt_.reset();
  kernels_.reset();
  was_spare_ = false;
  if (!worker_) return;
  count_work();
  if (!worker_->end() && work != nullptr) work->slots().abandon_lent();
  worker_.reset();
  events_.set_worker(this, std::nullopt);
  events_.set_long_launch(this, std::nullopt);
}

void DeviceSupervisor::wait_out_reset_limit(SupervisedWork* work) {
  Seconds wait = failures_.wait_for_resets();
  if (wait == 0s) return;
  events_.notice(fmt::format("Waiting {}, to stay within the reset limit of {} in {}.", time_text(wait),
                             count_text(failures_.reset_limit().count, "device failure"),
                             time_text(failures_.reset_limit().window)));
  if (work != nullptr) work->start_sync();
  for (; wait > 0s; wait = failures_.wait_for_resets()) pause(std::min<Seconds>(wait, 1s), work);
}

void DeviceSupervisor::pause(Seconds time, SupervisedWork* work) {
  for (const auto start = Clock::now(); since(start) < time; nap(20ms)) attend(work);
}

// No driver says what a sleep did to the device's memory, so a worker that has slept is replaced.
void DeviceSupervisor::distrust_worker_after_sleep() {
  if (!failures_.has_slept()) return;
  spare_.take();
  if (worker_) throw WorkerFailure(WorkerFailure::Kind::doubted, "The computer was asleep");
}

void DeviceSupervisor::hear_worker() {
  if (worker_->has_begun_a_long_compile()) {
    events_.notice(fmt::format("The driver is still compiling the kernels for {}. Waiting while it works.",
                               device_.name));
  }
  for (const auto& text : worker_->take_notices()) {
    if (notices_.insert(text).second) events_.notice(text);
  }
  for (const auto& kernel : worker_->take_long_kernels()) {
    long_kernels_.push_back(kernel);
    failures_.end_trial();
    if (remember_long_kernel(kernel.key)) continue;
    events_.notice(fmt::format("Cannot write to {}, so the next run will not know that a kernel is long.",
                               to_text(user_state_folder())));
  }
  events_.set_long_launch(this, worker_->phase().long_launch);
}

// Does everything that cannot wait for the worker. Each wait calls this many times a second.
void DeviceSupervisor::attend(SupervisedWork* work) {
  distrust_worker_after_sleep();
  if (worker_) hear_worker();
  if (work == nullptr) return;
  if (worker_) count_work();
  if (hooks_.moved)
    hooks_.moved(attempt_ ? worker_->phase().cursor : work->slots().newest().snapshot().cursor);
  const auto steering = work->attend(hooks_.request ? hooks_.request() : events_.request());
  if (attempt_ && since(attempt_->began) >= hooks_.spare_after &&
      !std::exchange(attempt_->has_asked_for_spare, true))
    spare_.start(start_worker_);
  if (attempt_) return steer(*work, steering);
  if (steering.request == Request::stop) throw Interrupted();
}

void DeviceSupervisor::steer(SupervisedWork& work, const SupervisedWork::Steering& steering) {
  if (const auto& news = steering.news; news && (news->checkpoint_now || attempt_->news != news->text)) {
    attempt_->news = news->text;
    worker_->send(*news);
  }
  Request request = steering.request;
  if (request == Request::stop) {
    // Windows gives a closing program only a few seconds, so the newest checkpoint is flushed first.
    if (stop_signalled()) work.start_sync();
    const bool slice_is_long = worker_->phase().in_flight && worker_->silence() > long_slice;
    if (attempt_->is_repeat || !worker_->has_sliced() || slice_is_long) throw Interrupted();
  }
  if (attempt_->is_repeat) return;
  // Another run's failures may have used up the reset limit.
  if (request == Request::none && since(attempt_->limit_checked) > between_reset_limit_checks) {
    attempt_->limit_checked = Clock::now();
    if (failures_.wait_for_resets() > 0s) request = Request::stop;
  }
  if (request == Request::none || request == attempt_->halted) return;
  attempt_->halted = request;
  worker_->send(order::Halt{request == Request::finish});
}

}  // namespace stint
