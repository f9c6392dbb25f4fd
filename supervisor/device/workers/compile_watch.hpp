#pragma once

#include <functional>
#include <optional>

#include "shared/base/units.hpp"

namespace stint {

// Extends one deadline for as long as a compiler is at work. The worker's use of CPU time is the sign of
// that. The class touches no clock or process itself.
class CompileWatch {
 public:
  // `silence` is the time since the phase began, and `deadline` is what the phase allowed. Asking for the
  // worker's `cpu_time` is slow, so this does it only every few seconds.
  void look(Seconds silence, Seconds deadline, const std::function<Seconds()>& cpu_time);

  // Returns how much of the silence does not count toward the deadline.
  [[nodiscard]] Seconds excused() const { return excused_; }

 private:
  Seconds looked_{};
  std::optional<Seconds> used_;
  Seconds excused_{};
};

}  // namespace stint
