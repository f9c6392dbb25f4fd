#pragma once

#include <optional>

#include "shared/base/units.hpp"
#include "shared/slicing/launch.hpp"

namespace stint {

// The sizes in which a device takes one kernel's work. docs/contributors/pacing.md explains them.
struct Occupancy {
  // This many items give each compute unit one work-group.
  std::uint64_t layer = 1;
  // A GPU may run this many layers at once. A CPU runs one.
  std::uint64_t depth = 1;
  // Without `local`, a layer is counted in work-groups of 64, but Stint may launch groups of 256. This many
  // layers then run as one.
  std::uint64_t grain = 1;
};

// The longest that a launch of one stage may take, alone on the device, unless its cost jumps. Pure.
class LaunchBound {
 public:
  explicit LaunchBound(Seconds watchdog) : watchdog_(watchdog) {}

  // Launches are recorded in the order in which they ran.
  void record(const Launch& launch, Occupancy occupancy, Seconds time);

  // If nothing has changed since the last measurement; zero before the first.
  [[nodiscard]] Seconds unchanged(const Launch& launch, Occupancy occupancy) const;
  // What to count for the launch beside others in flight. Before the first measurement that is the watchdog's
  // limit. A wave or more that would stay `brief` even in the steepest climb is counted without it: see
  // docs/contributors/pacing.md.
  [[nodiscard]] Seconds longest(const Launch& launch, Occupancy occupancy, Seconds brief) const;
  // As much of `wanted` as stays within `time`, but at least a layer of it.
  [[nodiscard]] std::uint64_t items_within(Seconds time, const Launch& wanted, Occupancy occupancy) const;
  // The steps of a batch with which the costliest items still fill the device within `time`.
  [[nodiscard]] double batch_within(Seconds time, const Range& range, Occupancy occupancy) const;

 private:
  struct Sample {
    std::uint64_t layers = 1;
    Seconds time{};  // for one step of a batch

    [[nodiscard]] Seconds for_each_layer() const { return time / static_cast<double>(layers); }
    [[nodiscard]] double multiple_for(std::uint64_t other_layers, Occupancy occupancy) const;
  };

  struct Assumptions {
    bool shrinks = true;  // a smaller launch than the one measured is shorter
    bool climbs = true;   // the steepest climb in cost begins where the last measurement ended
  };

  [[nodiscard]] Seconds estimate(const Launch& launch, Occupancy occupancy, Assumptions assumed) const;

  Seconds watchdog_;
  std::optional<Sample> last_;
  std::uint64_t last_end_ = 0;
  Seconds slope_{};  // what the last two measurements show a layer to gain over the length of the range
  std::optional<Sample> costliest_so_far_;  // of this pass over the range, if it was seen from its start
  std::optional<Sample> costliest_;         // of the last whole pass
};

}  // namespace stint
