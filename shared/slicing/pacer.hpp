#pragma once

#include <cstdint>
#include <vector>

#include "shared/slicing/device_info.hpp"
#include "shared/slicing/launch_bound.hpp"
#include "shared/slicing/tuning.hpp"

namespace stint {

struct LaunchTimes {
  Seconds own{};   // what it added to the device's busy time: next to nothing beside an earlier launch
  Seconds span{};  // from its start to its end
  std::size_t sharing = 1;  // the slices that were in flight once it had been enqueued
};

// Sizes launches and slices from the times of earlier ones, as docs/contributors/pacing.md explains. It
// starts small, grows by a bounded factor and shrinks at once. Pure: it touches no device, clock or file.
class Pacer {
 public:
  Pacer(Tuning tuning, const DeviceInfo& device);

  // `rest` is all that is left of a launch. These give how many of its items the next slice may cover, and
  // how large its batch may be.
  [[nodiscard]] std::uint64_t items(const Launch& rest) const;
  [[nodiscard]] std::uint64_t batch(const Launch& rest) const;
  [[nodiscard]] std::uint64_t most_launches() const { return static_cast<std::uint64_t>(most_launches_); }

  // How long a slice should take, and how long it may take in order to fill the device.
  [[nodiscard]] Seconds target() const { return target_; }
  [[nodiscard]] Seconds ceiling() const { return ceiling_; }
  [[nodiscard]] bool has_watchdog() const { return tuning_.watchdog.has_value(); }
  [[nodiscard]] Seconds predict(const Launch& launch) const;
  // The most that the launch may take by itself. It is zero without a watchdog, where nothing needs a bound.
  [[nodiscard]] Seconds longest(const Launch& launch) const;
  [[nodiscard]] Occupancy occupancy(const Range& range) const;
  // This is 1 or more for a range that fills the device.
  [[nodiscard]] double share_of_device(const Range& range) const;
  [[nodiscard]] std::uint64_t filling_items() const { return filling_items_; }
  // Inside the tuning's failure window: the launch is a slice of its own, and runs with no other in flight.
  [[nodiscard]] bool is_careful(const Cursor& at) const;
  [[nodiscard]] const std::optional<FailureWindow>& failure_window() const { return tuning_.failure_window; }

  // Returns whether cutting between work-groups does not serve a launch of which a part took this long: one
  // group for each compute unit is over the ceiling, or too few groups fit under it to fill the device.
  [[nodiscard]] bool is_too_long(const Launch& part, Seconds time) const;

  void record_launch(const Launch& launch, const LaunchTimes& times);
  void record_slice(std::uint64_t launches, Seconds time);

  [[nodiscard]] std::vector<SlowRange> slow_ranges() const;

 private:
  struct Pace {
    double budget = 0;      // work that takes the target time; 0 before the first measurement
    double safe = 0;        // work that takes as long as the ceiling
    Seconds cost{};         // of one unit of work: last time, or by the budget if that is less
    bool explored = false;  // a pass has reached the end of the range
  };
  struct Kind {
    Pace pace;
    LaunchBound bound;  // This is used only under a watchdog.
  };
  struct Watched {
    SlowRange slow_range;
    Seconds longest{};  // launch of this pass through it
  };

  [[nodiscard]] const Kind& kind_of(std::uint64_t kind) const {
    return kind < kinds_.size() ? kinds_[kind] : unmeasured_;
  }
  [[nodiscard]] std::uint64_t wave(const Range& range) const;
  [[nodiscard]] std::uint64_t evenly_spread(std::uint64_t items, const Range& range) const;
  [[nodiscard]] std::uint64_t paced_items(const Launch& rest) const;
  [[nodiscard]] std::uint64_t bounded_items(const Launch& rest) const;
  void note_slow_ranges(const Launch& launch, Seconds time, Seconds predicted);

  Tuning tuning_;
  std::uint64_t compute_units_;
  std::uint64_t filling_items_;
  bool is_cpu_;
  Seconds ceiling_;
  Seconds target_;
  Kind unmeasured_;
  std::vector<Kind> kinds_;
  std::vector<Watched> watched_;
  double most_launches_ = 1;
  Seconds shortest_ = Seconds::max();  // of all launches: about what one costs with no work in it
};

}  // namespace stint
