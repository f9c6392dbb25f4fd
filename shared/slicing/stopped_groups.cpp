#include "shared/slicing/stopped_groups.hpp"

#include <algorithm>

#include "shared/base/error.hpp"

namespace stint {
namespace {

// Checkpoints hold these numbers, so their order must stay.
constexpr std::size_t own_numbers = 4;
constexpr std::size_t numbers_in_group = 5;

}  // namespace

StoppedGroups::StoppedGroups(std::span<const std::uint64_t> numbers) {
  if (numbers.size() < own_numbers || (numbers.size() - own_numbers) % numbers_in_group != 0 ||
      numbers[1] == 0)
    fail(ExitCode::storage, "A checkpoint's list of stopped work-groups is damaged.");
  begun_ = numbers[0];
  group_items_ = numbers[1];
  time_us_ = numbers[2];
  longest_us_ = numbers[3];
  for (auto rest = numbers.subspan(own_numbers); !rest.empty(); rest = rest.subspan(numbers_in_group))
    groups_.push_back({rest[0], rest[1], rest[2], rest[3], rest[4]});
}

std::vector<std::uint64_t> StoppedGroups::to_numbers() const {
  std::vector numbers{begun_, group_items_, time_us_, longest_us_};
  for (const auto& [first, items, slot, running, began_us] : groups_)
    numbers.insert(numbers.end(), {first, items, slot, running, began_us});
  return numbers;
}

void StoppedGroups::admit(std::uint64_t slots, std::uint64_t end) {
  if (begun_ >= end || groups_.size() >= slots) return;
  std::vector<bool> is_taken(std::max(slots, used_slots()));
  for (const Group& group : groups_) is_taken[group.slot] = true;
  for (std::uint64_t slot = 0; groups_.size() < slots && begun_ < end; ++slot) {
    if (is_taken[slot]) continue;
    groups_.push_back({begun_, std::min(group_items_, end - begun_), slot, 0, time_us_});
    begun_ += groups_.back().items;
  }
}

void StoppedGroups::end_turn(std::span<const std::uint64_t> running, Seconds time) {
  time_us_ += static_cast<std::uint64_t>(1e6 * time.count());
  longest_us_ = std::max(longest_us_, time_us_ - groups_.front().began_us);
  for (std::size_t i = 0; i < groups_.size(); ++i) groups_[i].running = running[i];
  std::erase_if(groups_, [](const Group& group) { return group.running == 0; });
}

std::uint64_t StoppedGroups::running_items() const {
  std::uint64_t items = 0;
  for (const Group& group : groups_) items += group.running == 0 ? group.items : group.running;
  return items;
}

std::uint64_t StoppedGroups::used_slots() const {
  return groups_.empty() ? 0 : std::ranges::max(groups_, {}, &Group::slot).slot + 1;
}

}  // namespace stint
