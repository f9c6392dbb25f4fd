#pragma once

#include <array>
#include <cstdint>
#include <tuple>

namespace stint {

// A place between two slices. Together with the writable memory, it is the whole state of a run.
// The engine compares cursors and stores them. Only the source of the work knows what the numbers mean.
struct Cursor {
  // These numbers name a launch. Launches run in the order of their numbers, with the first the most
  // significant.
  std::array<std::uint64_t, 5> launch{};
  // This many work-items of that launch are done. Items, unlike work-groups, mean the same on every device.
  std::uint64_t item = 0;
  // The source may have chosen sizes that it must keep to from here. They play no part in the order.
  std::array<std::uint64_t, 2> sizes{};
  // These are 0 unless work-items are stopped in the middle. The first then adds up the fuel of their turns.
  // The items from `item` up to the second have begun, and a checkpoint says which of them are not done.
  std::uint64_t fuel = 0;
  std::uint64_t begun = 0;

  bool operator==(const Cursor&) const = default;
  [[nodiscard]] bool before(const Cursor& other) const {
    return std::tie(launch, item, fuel) < std::tie(other.launch, other.item, other.fuel);
  }
};

}  // namespace stint
