#pragma once

#include <cstdint>

#include "shared/slicing/pacer.hpp"

namespace stint {

// Sizes the turns of one kernel whose work-items stop inside their loops. Each item gets the same fuel in a
// turn, and burns it round by round. Like the Pacer, it starts small, grows by a bounded factor and shrinks
// at once. Pure.
class TurnPacer {
 public:
  struct Turn {
    std::uint64_t fuel = 0;
    double burnt = 0;          // All items together burnt this much.
    bool has_stopped = false;  // Some item burnt all of its fuel.
    Seconds time{};
  };

  explicit TurnPacer(const Pacer& pacer);

  // Returns the fuel with which a turn would take its time, if all of its items were long.
  [[nodiscard]] std::uint64_t fuel(std::uint64_t items) const;
  [[nodiscard]] Seconds target() const { return target_; }
  void record(const Turn& turn);

 private:
  Seconds target_;
  // A device that is not full takes as long as one item does, and a full one as long as all of them together.
  double most_for_one_;
  double most_for_all_ = 0x1p62;
};

}  // namespace stint
