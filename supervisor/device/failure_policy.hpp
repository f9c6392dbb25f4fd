#pragma once

#include <set>
#include <string>

#include "shared/format/settings.hpp"
#include "shared/platform/watchdog.hpp"
#include "supervisor/device/recovery.hpp"
#include "supervisor/device/supervised_work.hpp"

namespace stint {

// Decides what each failure of one device's workers means, and tells the user. It counts resets against the
// limit, lowers the memory that attempts may take, and gives up when its RecoveryPolicy says so.
class FailurePolicy {
 public:
  // The events must outlive the policy.
  FailurePolicy(DeviceInfo device, const Settings& settings, RunEvents& events);

  // Returns if a new worker should try again, and throws otherwise. `work` is null while the program is first
  // built. `memory_bytes` is how much of the device's memory the failed attempt took.
  void handle(const WorkerFailure& failure, SupervisedWork* work, std::uint64_t memory_bytes);
  void progressed(const Cursor& cursor) { recovery_.progressed(cursor); }
  void end_trial() { recovery_.end_trial(); }
  // Messages name this from now on, as after a change of driver.
  void set_device(const DeviceInfo& device) { device_ = device; }

  // Returns true once for each time that the computer has slept.
  bool has_slept();
  // Returns how long to wait until one more failure would be within the reset limit.
  [[nodiscard]] Seconds wait_for_resets() const;

  [[nodiscard]] const RecoveryPolicy& recovery() const { return recovery_; }
  [[nodiscard]] const Watchdog& watchdog() const { return watchdog_; }
  [[nodiscard]] const ResetLimit& reset_limit() const { return reset_limit_; }
  [[nodiscard]] std::optional<std::uint64_t> memory_limit() const { return memory_limit_; }

 private:
  void count_reset();
  void count_overrun(const WorkerFailure& failure, RecoveryPolicy::Verdict verdict);
  void handle_failed_check(const WorkerFailure& failure);
  void lower_memory_limit(const WorkerFailure& failure, const SupervisedWork& work,
                          std::uint64_t memory_bytes);
  [[noreturn]] void give_up(RecoveryPolicy::Verdict verdict, const WorkerFailure& failure,
                            SupervisedWork* work) const;

  DeviceInfo device_;
  RunEvents& events_;
  Watchdog watchdog_;
  ResetLimit reset_limit_;
  RecoveryPolicy recovery_;
  std::optional<std::uint64_t> memory_limit_;
  Seconds asleep_;
  std::set<std::string> failed_steps_;  // These are steps of Stint's check of the driver.
};

}  // namespace stint
