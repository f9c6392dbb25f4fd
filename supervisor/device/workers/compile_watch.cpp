#include "supervisor/device/workers/compile_watch.hpp"

#include <algorithm>

namespace stint {
namespace {

// Most compiles have ended before the first look.
constexpr Seconds first_compile_look = 1s;
constexpr Seconds between_compile_looks = 4s;
// A worker runs at low priority, so on a busy computer its compiler may get very little of a core.
constexpr double least_working_share = 0.01;
// A hung driver may spin. The deadline is four times as long after each hang, so any compile gets its time in
// the end.
constexpr double most_excused_deadlines = 30;

}  // namespace

void CompileWatch::look(Seconds silence, Seconds deadline, const std::function<Seconds()>& cpu_time) {
  const Seconds passed = silence - looked_;
  if (passed < (used_ ? between_compile_looks : first_compile_look)) return;
  const Seconds used = cpu_time();
  if (used_ && used - *used_ >= passed * least_working_share)
    excused_ = std::min(excused_ + passed, deadline * most_excused_deadlines);
  used_ = used;
  looked_ = silence;
}

}  // namespace stint
