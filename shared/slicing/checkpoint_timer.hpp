#pragma once

#include <optional>

#include "shared/base/units.hpp"
#include "shared/slicing/cursor.hpp"

namespace stint {

// By default, checkpoints take at most a hundredth of the time.
constexpr double work_per_checkpoint_cost = 100;

// Describes what a checkpoint would cost at one cursor between slices.
struct Boundary {
  Cursor cursor;
  // A checkpoint here is cheaper or more useful than at the cursors nearby, so it may come a little early.
  bool is_preferred = false;
  // This is set where a checkpoint here must save working memory that the next preferred boundary will not
  // need. It is the time that saving that memory takes.
  std::optional<Seconds> extra_time;
};

// Decides at which boundaries checkpoints are taken. The timer reads no clock: the caller gives the time.
class CheckpointTimer {
 public:
  explicit CheckpointTimer(const Boundary& start) { taken(start); }

  // Notes that the supervisor has lent a slot, for a checkpoint that is `due` from now.
  void lent(std::optional<Seconds> due, Clock::time_point now);
  // Moves the due time back, but not past `latest`, if saving this many bytes is sure to take over its share.
  void put_off_for(std::uint64_t bytes, Seconds latest);
  // Makes a checkpoint due at the next preferred boundary.
  void hurry() { hurried_ = true; }
  void sliced(const Boundary& from, Clock::time_point now);
  void taken(const Boundary& at);

  [[nodiscard]] Seconds interval() const { return due_.value_or(0s); }
  [[nodiscard]] bool is_due(const Boundary& at, Clock::time_point now) const;
  // Returns whether stopping here is likely to be quicker than going on to a preferred boundary.
  [[nodiscard]] bool may_halt(const Boundary& at, Clock::time_point now) const;

 private:
  Cursor saved_;
  bool hurried_ = false;
  bool started_ = false;
  std::optional<Seconds> due_;
  Clock::time_point lent_;
  Clock::time_point extra_memory_since_;
};

}  // namespace stint
