#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shared/base/units.hpp"

namespace stint {

// Keeps track of the work-groups of one launch that have begun and are not done. Each has a slot for its
// saved state, so that state is bounded by the slots and not by the range. Pure.
class StoppedGroups {
 public:
  struct Group {
    std::uint64_t first = 0;  // Its first item has this place in the launch's order.
    std::uint64_t items = 0;
    std::uint64_t slot = 0;
    std::uint64_t running = 0;   // So many of its items are not done. It is 0 before the group's first turn.
    std::uint64_t began_us = 0;  // The launch had run for this long by then.
  };

  StoppedGroups(std::uint64_t begun, std::uint64_t group_items) : begun_(begun), group_items_(group_items) {}
  // Takes what to_numbers() gave. Damage is a storage error.
  explicit StoppedGroups(std::span<const std::uint64_t> numbers);
  [[nodiscard]] std::vector<std::uint64_t> to_numbers() const;

  // Lets further groups begin, up to the item `end`, while there are fewer than `slots`.
  void admit(std::uint64_t slots, std::uint64_t end);
  // `running` has, for each group, how many of its items are left after the turn.
  void end_turn(std::span<const std::uint64_t> running, Seconds time);

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] std::uint64_t begun() const { return begun_; }  // The items before this one have begun.
  [[nodiscard]] std::uint64_t group_items() const { return group_items_; }
  [[nodiscard]] std::uint64_t running_items() const;
  [[nodiscard]] std::uint64_t used_slots() const;  // No group has a slot from this one on.
  [[nodiscard]] Seconds time() const { return std::chrono::microseconds(time_us_); }
  // Returns the longest time that a group has taken so far, whether or not it is done.
  [[nodiscard]] Seconds longest() const { return std::chrono::microseconds(longest_us_); }

 private:
  std::uint64_t begun_;
  std::uint64_t group_items_;
  std::uint64_t time_us_ = 0;
  std::uint64_t longest_us_ = 0;
  std::vector<Group> groups_;  // The oldest comes first.
};

}  // namespace stint
