#pragma once

#include <optional>

#include "supervisor/device/workers/watched_worker.hpp"

namespace stint {

// Decides what to do differently after failures, and when to give up. It touches no device, clock or file.
class RecoveryPolicy {
 public:
  // The first two limits count failures with no progress between them.
  static constexpr int most_failures = 12;
  static constexpr int most_hangs = 6;  // Each hang makes the next deadline four times as long.
  static constexpr int most_at_one_group = 3;

  enum class Verdict {
    retry,
    stuck_at_group,  // The work-group that was in flight cannot be run.
    no_progress,
  };

  explicit RecoveryPolicy(Seconds slice, std::optional<Seconds> watchdog = {})
      : slice_(slice), watchdog_(watchdog) {}

  Verdict failed(const WorkerFailure& failure);
  // Notes that a checkpoint beyond the previous one was committed.
  void progressed(const Cursor& cursor);
  // Notes that a worker has found out whether the work-items in the place of failure are too long.
  void end_trial();

  void adjust(Tuning& tuning) const;
  [[nodiscard]] double patience() const;
  // Returns when the next checkpoint is due. It comes sooner after failures, so that some progress is
  // certain.
  [[nodiscard]] Seconds checkpoint_due(Seconds interval) const;
  [[nodiscard]] bool is_hurried() const { return haste_ > 1; }
  [[nodiscard]] int failures_in_a_row() const { return failures_; }

 private:
  Seconds slice_;
  std::optional<Seconds> watchdog_;
  int failures_ = 0;
  int hangs_ = 0;
  int at_one_group_ = 0;
  double haste_ = 1;
  std::optional<InFlight> suspect_;  // The place of a failure is kept until a checkpoint is past it.
  std::optional<FailureWindow> failure_window_;
};

}  // namespace stint
