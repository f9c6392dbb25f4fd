#pragma once

#include <optional>
#include <utility>

#include "shared/base/units.hpp"

namespace stint {

// Measures how fast one device gets through its shards, in rows, steps or items a second. It reads no clock.
class SpeedMeter {
 public:
  // The device starts on a shard with this much left. Its old rate stands until there is a new one.
  void begin(double left, Clock::time_point now) {
    began_ = lowest_ = {now, left};
    older_.reset();
  }

  // Work that is done again after a failure is no progress.
  void sample(double left, Clock::time_point now) {
    if (left >= lowest_.left) return;
    lowest_ = {now, left};
    has_moved_ = true;
    // The time before the first progress was spent on building and uploading, so it does not count.
    if (!older_) older_ = newer_ = lowest_;
    if (now - older_->time > 150ms) rate_ = rate_since(*older_);
    // Cost changes along a range, so only the last few seconds count.
    if (now - newer_.time > 3s) older_ = std::exchange(newer_, lowest_);
  }

  // A shard that was too short to measure still gives a lower bound on the rate.
  void finish(Clock::time_point now) {
    sample(0, now);
    if (rate_ == 0 && lowest_.time > began_.time) rate_ = rate_since(began_);
  }

  // The rate is 0 until it is known.
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] bool has_moved() const { return has_moved_; }
  [[nodiscard]] Clock::time_point last_moved() const { return lowest_.time; }

 private:
  struct Point {
    Clock::time_point time;
    double left = 0;
  };

  [[nodiscard]] double rate_since(const Point& from) const {
    return (from.left - lowest_.left) / Seconds(lowest_.time - from.time).count();
  }

  Point began_;
  Point lowest_;
  std::optional<Point> older_;
  Point newer_;
  double rate_ = 0;
  bool has_moved_ = false;
};

}  // namespace stint
