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

std::string failure_text(const WorkerFailure& failure) {
  std::string text = failure.what();
  if (text.starts_with("the ") || text.starts_with("a ")) text[0] = static_cast<char>(std::toupper(text[0]));
  return failure.phase.doing.empty() ? text : fmt::format("{} while {}", text, failure.phase.doing);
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
  if (verdict != RecoveryPolicy::Verdict::retry) give_up(verdict, failure, work);
  events_.failure(fmt::format("{}; {}.", failure_text(failure), going_on));
  if (!failure.phase.in_flight && recovery_.failures_in_a_row() > 2) nap(pause_for_driver);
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
                            const SupervisedWork* work) const {
  std::string where;
  if (const auto& place = failure.phase.in_flight; place && work != nullptr) {
    where =
        fmt::format("{}, {}: ", work->launch_text(*place),
                    place->minimal ? place->where
                                   : fmt::format("items {} to {}", place->first.item, place->first_end - 1));
  }
  const std::string_view kept = work == nullptr ? "" : " The last checkpoint is kept.";
  if (verdict == RecoveryPolicy::Verdict::no_progress || work == nullptr) {
    fail(ExitCode::gave_up,
         "{}gave up after {} failures in a row with no progress. The last: {}.\n"
         "Check the device and its driver, then resume.{}",
         where, recovery_.failures_in_a_row(), failure_text(failure), kept);
  }
  const bool too_slow =
      failure.kind == WorkerFailure::Kind::overrun || failure.kind == WorkerFailure::Kind::hang;
  fail(ExitCode::gave_up, "{}this one work-group {}: {}.\n{}{}", where,
       too_slow ? "does not fit under the watchdog's limit of " + to_text(watchdog_) : "fails every time",
       failure.what(), too_slow ? work->advice_on_long_items() : "Look there for an access outside a buffer.",
       kept);
}

}  // namespace stint
