#pragma once

#include "shared/slicing/in_flight.hpp"
#include "shared/slicing/slice_window.hpp"

namespace stint {

// Holds what is known of a slice before it runs. A slice is a part of one launch, or many short launches.
class SliceOutline {
 public:
  // Returns whether the launch may join the slice. The first launch always may.
  [[nodiscard]] bool accepts(const Launch& launch, const Pacer& pacer) const;
  void add(const Launch& launch, const Pacer& pacer);

  InFlight extent;  // The source sets `from` and `to`.
  Forecast forecast;
  bool careful = false;  // The slice is in a failure window, and runs with no other in flight.
  bool has_only_transfers = false;

 private:
  bool is_full_ = false;
};

}  // namespace stint
