#include "supervisor/device/failure_policy.hpp"

#include <cctype>
#include <numeric>

#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/reset_log.hpp"
#include "supervisor/report/version.hpp"

namespace stint {
namespace {

// The system's count of time asleep is not exact, so less than this is no sleep.
constexpr Seconds shortest_sleep = 500ms;
// A driver needs some seconds to recover from a reset, and fails whatever is asked of it meanwhile.
constexpr Seconds pause_for_driver = 250ms;

std::string doing_text(const report::Phase& phase) {
  if (phase.doing.empty()) return "";
  if (phase.builds_rewritten != 0) return " while building Stint's version of a kernel";
  const auto& place = phase.in_flight;
  if (!place || place->kernel.empty()) return " while " + phase.doing;
  const bool is_one_launch = place->launches == 1 || place->from.launch == place->to.launch;
  return fmt::format(" while running kernel '{}'{}", place->kernel,
                     is_one_launch ? "" : " or a later launch");
}

// Returns whether a slice had run so long that a watchdog is the likely cause, whether Stint knows of it or
// not.
bool was_too_slow(const WorkerFailure& failure, const Watchdog& watchdog) {
  // No system is known to have a shorter limit, and a slice should take a tenth of this.
  constexpr Seconds least_limit = 250ms;
  using Kind = WorkerFailure::Kind;
  if (!failure.phase.in_flight) return false;
  if (failure.kind == Kind::overrun || failure.kind == Kind::hang) return true;
  // The time before a crash may have gone into a compile.
  if (failure.phase.compiling && !failure.looks_like_reset) return false;
  // A driver may crash its process in a reset, but only a known limit tells that from the kernel's own crash.
  if (watchdog.limit && failure.silence >= near_limit_share * *watchdog.limit) return true;
  return failure.looks_like_reset && failure.silence >= least_limit;
}

// Says what happened and in which kernel, as a sentence without its full stop.
std::string failure_text(const WorkerFailure& failure, const Watchdog& watchdog) {
  std::string text = failure.what() + doing_text(failure.phase);
  const bool is_late = was_too_slow(failure, watchdog);
  if (is_late && failure.kind == WorkerFailure::Kind::error) text += ", after " + time_text(failure.silence);
  if (is_late && watchdog.limit && failure.kind != WorkerFailure::Kind::overrun)
    text += ", and the watchdog's limit is " + time_text(*watchdog.limit);
  if (failure.looks_like_reset) return "This looks like a driver reset: " + text;
  if (text.starts_with("the ") || text.starts_with("a ")) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::string too_slow_text(const WorkerFailure& failure, const Watchdog& watchdog) {
  const bool is_known = watchdog.limit && (failure.kind != WorkerFailure::Kind::error ||
                                           failure.silence >= near_limit_share * *watchdog.limit);
  if (is_known) return "does not fit under the watchdog's limit of " + to_text(watchdog);
  if (failure.kind != WorkerFailure::Kind::error) return "does not end";
  return fmt::format("seems to meet a watchdog of about {}, which you can name with --watchdog",
                     time_text(failure.silence));
}

}  // namespace

FailurePolicy::FailurePolicy(DeviceInfo device, const Settings& settings, RunEvents& events)
    : device_(std::move(device)),
      events_(events),
      watchdog_(watchdog_of(device_, settings)),
      reset_limit_(reset_limit_of(watchdog_, settings)),
      recovery_(settings.slice.value_or(Tuning().slice), watchdog_.limit),
      memory_limit_(settings.device_memory),
      asleep_(time_asleep()) {}

bool FailurePolicy::has_slept() {
  const Seconds asleep = time_asleep();
  if (asleep - asleep_ < shortest_sleep) return false;
  asleep_ = asleep;
  return true;
}

Seconds FailurePolicy::wait_for_resets() const { return wait_for_reset_limit(reset_limit_, wall_time()); }

void FailurePolicy::handle(const WorkerFailure& failure, SupervisedWork* work, std::uint64_t memory_bytes) {
  using Kind = WorkerFailure::Kind;
  const auto sequence = work == nullptr ? 0 : work->slots().newest().checkpoint.sequence;
  const auto going_on =
      sequence == 0 ? "starting again" : fmt::format("going on from checkpoint {}", sequence);

  // A failure just after the computer wakes does not count against the device or the kernel.
  if (has_slept()) return events_.notice(fmt::format("The computer was asleep; {}.", going_on));
  if (failure.kind == Kind::trial_over) end_trial();
  if (failure.kind == Kind::doubted || failure.kind == Kind::trial_over)
    return events_.notice(fmt::format("{}; {}.", failure.what(), going_on));
  if (failure.phase.checks_driver) return handle_failed_check(failure);
  // An input that was truncated while it was mapped crashes the worker. This call reports the input instead.
  if (work != nullptr) work->inputs_were_touched();
  if (failure.kind == Kind::out_of_memory && work != nullptr)
    return lower_memory_limit(failure, *work, memory_bytes);

  count_reset();
  const auto verdict = recovery_.failed(failure);
  if (was_too_slow(failure, watchdog_)) count_overrun(failure, verdict);
  if (verdict != RecoveryPolicy::Verdict::retry) give_up(verdict, failure, work);
  const auto loss = failure.lost > 0s ? fmt::format(". That cost {} of work", time_text(failure.lost)) : "";
  events_.failure(fmt::format("{}{}; {}.", failure_text(failure, watchdog_), loss, going_on));
  if (!failure.phase.in_flight && recovery_.failures_in_a_row() > 2) nap(pause_for_driver);
}

// A worker tells only of the slices that have ended.
void FailurePolicy::count_overrun(const WorkerFailure& failure, RecoveryPolicy::Verdict verdict) {
  const double time_s =
      failure.kind == WorkerFailure::Kind::overrun || (failure.phase.compiling && !failure.looks_like_reset)
          ? 0
          : failure.silence.count();
  KernelRecord kernel{failure.phase.in_flight->kernel, 0, time_s, time_s, time_s};
  if (verdict == RecoveryPolicy::Verdict::stuck_at_group)
    kernel.treat(Treatment::unprotected, "one work-group takes too long");
  if (!kernel.name.empty()) events_.count_kernels({kernel}, watchdog_.limit, true);
}

void FailurePolicy::count_reset() {
  if ((watchdog_.limit || reset_limit_.count > 0) && !log_reset(wall_time())) {
    events_.notice(fmt::format("Cannot write to {}, so other runs will not know of this failure.",
                               to_text(user_state_folder())));
  }
  events_.count({.restarts = 1});
}

// A reset that another program caused may hit the check, but hardly the same step of it in two workers.
void FailurePolicy::handle_failed_check(const WorkerFailure& failure) {
  count_reset();
  if (failed_steps_.insert(failure.phase.doing).second) {
    return events_.failure(
        fmt::format("Stint's check of itself on this driver failed while {}: {}; trying again.",
                    failure.phase.doing, failure.what()));
  }
  fail(
      ExitCode::bug,
      "Stint does not work on this driver: its check of itself failed twice. Your kernels had no part in "
      "that.\n"
      "  step:   {}\n  fault:  {}\n  device: {}\n  driver: {} {}\n  Stint:  {}\n"
      "Please report these lines as a bug in Stint. Another driver, or another version of this one, may work "
      "meanwhile: `stint devices --check` tries each.",
      failure.phase.doing, failure.what(), device_.name, device_.platform, device_.driver, stint_version());
}

// Other programs may hold some of the device's memory, and the work may fit in what is left.
void FailurePolicy::lower_memory_limit(const WorkerFailure& failure, const SupervisedWork& work,
                                       std::uint64_t memory_bytes) {
  const auto least = work.least_memory(device_);
  if (memory_bytes <= least) {
    // Nobody knows what a program needs.
    const auto need = least == 0 ? "" : fmt::format(" The job needs {}.", size_text(least));
    refuse("{} ran out of memory: {}.{}\n{}", device_.name, failure.what(), need, work.advice_on_memory());
  }
  const bool is_near_least = memory_bytes - least <= least / 8;
  memory_limit_ = is_near_least ? least : std::midpoint(least, memory_bytes);
  events_.notice(fmt::format("{} has less than {} of memory free; trying with less.", device_.name,
                             size_text(memory_bytes)));
}

void FailurePolicy::give_up(RecoveryPolicy::Verdict verdict, const WorkerFailure& failure,
                            SupervisedWork* work) const {
  std::string where;
  if (const auto& place = failure.phase.in_flight; place && work != nullptr) {
    where =
        fmt::format("{}, {}: ", work->launch_text(*place),
                    place->minimal ? place->where
                                   : fmt::format("items {} to {}", place->first.item, place->first_end - 1));
  }
  const std::string_view kept = work == nullptr ? "" : " The last checkpoint is kept.";
  const bool too_slow = work != nullptr && was_too_slow(failure, watchdog_);
  if (verdict == RecoveryPolicy::Verdict::no_progress || work == nullptr) {
    // A slice of a rewritten kernel is short, so one that hangs is the device's fault.
    const bool is_kernels_fault = too_slow && failure.phase.in_flight->to.fuel == 0;
    fail(ExitCode::gave_up, "{}gave up after {} failures in a row with no progress. The last: {}.\n{}{}",
         where, recovery_.failures_in_a_row(), failure_text(failure, watchdog_),
         is_kernels_fault ? fmt::format("That work {}. {}", too_slow_text(failure, watchdog_),
                                        work->advice_on_long_items())
                          : "Check the device and its driver, then resume.",
         kept);
  }
  if (too_slow) {
    fail(ExitCode::gave_up, "{}this one work-group {}: {}{}.\n{}{}", where, too_slow_text(failure, watchdog_),
         failure.what(),
         failure.kind == WorkerFailure::Kind::error ? " after " + time_text(failure.silence) : "",
         work->advice_on_long_items(), kept);
  }
  fail(ExitCode::gave_up,
       "{}this one work-group fails every time: {}.\nLook there for an access outside a buffer.{}{}", where,
       failure.what(),
       work->slots().newest().checkpoint.sequence == 0
           ? ""
           : " A kernel may also have stored a buffer's address, which is void in a new worker. Store an "
             "index in its place.",
       kept);
}

}  // namespace stint
