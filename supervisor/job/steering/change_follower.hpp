#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "shared/format/checkpoint.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// Decides for a supervisor which of a run's changes each attempt has, and where it must end to take the next.
//
// A change gets its place once, and the place is flushed before any work is done with the change. An attempt
// applies the changes that its checkpoint has not had and whose place is that checkpoint's cursor. Each
// change therefore takes effect exactly once, and at the same place if the run falls back to an older
// checkpoint.
class ChangeFollower {
 public:
  ChangeFollower(RunLayout run, Plan first) : run_(std::move(run)), first_(std::move(first)) {}

  // Call this before each attempt that does new work. Nothing can change once the work `is_over`. It returns
  // the changes that the attempt is the first of this supervisor's to apply.
  std::vector<Change> start_from(const Checkpoint& checkpoint, bool is_over);

  [[nodiscard]] const Plan& first_plan() const { return first_; }

  // These describe the attempt. They are as in Checkpoint and JobOrder.
  [[nodiscard]] std::uint64_t applied() const { return applied_; }
  [[nodiscard]] std::vector<std::string> replaced_since(const Checkpoint& checkpoint) const;
  [[nodiscard]] const std::optional<Cursor>& next_place() const { return next_place_; }

  // Returns whether a change has come that the attempt knows nothing of.
  [[nodiscard]] bool has_new_change() const;

 private:
  RunLayout run_;
  Plan first_;
  std::uint64_t applied_ = 0;
  std::uint64_t returned_ = 0;  // This is the highest number that start_from() has returned.
  std::optional<Cursor> next_place_;
  bool is_over_ = false;
};

}  // namespace stint
