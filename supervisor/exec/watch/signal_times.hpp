#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "shared/base/units.hpp"
#include "supervisor/exec/watch/program_state.hpp"

// Stint cannot see a signal reach the program, or why the program then does what it does. These are its
// guesses.
namespace stint {

// A program reacts to a signal within this time before Stint hears of that signal.
constexpr Seconds signal_delay = 250ms;
// A context's checkpoints are kept this long after its end. A script often ends because its last process has
// died, and a program that gets a signal may release its contexts on its way out. They are then the run.
constexpr Seconds kept_after_end = 1s;
// A signal that Stint passes on waits at most this long for a checkpoint to be taken first.
constexpr Seconds longest_wait_for_checkpoint = 1s;
// This is the default of --grace. A program that ends this soon after a signal may end because of it.
constexpr Seconds usual_grace = 30s;
// When a program has exited, the processes that it leaves have this long to load OpenCL.
constexpr Seconds time_to_load_opencl = 10s;

// Turns the time that passes after a signal or a request to stop into the events of a program's run. It reads
// no clock itself.
class SignalClock {
 public:
  // A sender such as `timeout` signals a process and then its group, this closely together.
  static constexpr Seconds longest_echo = 50ms;
  static constexpr Seconds double_ctrl_c = 2s;
  // A program cannot react while it is inside an OpenCL call, so such a call gets only this long.
  static constexpr Seconds time_to_leave_call = 3s;
  // A program that launches kernels over more than this time is doing more than ending its step.
  static constexpr Seconds longest_last_step = 1s;

  enum class Arrival { plain, echo, second_ctrl_c };
  struct Sight {
    Clock::time_point now;
    std::uint64_t launches = 0;  // The program has asked for this many so far.
    bool is_within_launch = false;
    bool is_at_prompt = false;
    bool has_overdue_call = false;
    bool has_died = false;      // The program has ended since the signal, but some of its processes live.
    bool was_ignoring = false;  // It had set the signal to be ignored before that came.
  };

  explicit SignalClock(Seconds grace) : grace_(grace) {}

  // Call this for each signal that Stint gets.
  Arrival arrival_of(const StopSignal& signal) {
    const auto last = std::exchange(last_, signal);
    if (last && last->number == signal.number && signal.time - last->time < longest_echo)
      return Arrival::echo;
    if (!signal.is_ctrl_c) return Arrival::plain;
    const auto before = std::exchange(last_ctrl_c_, signal.time);
    return before && signal.time - *before < double_ctrl_c ? Arrival::second_ctrl_c : Arrival::plain;
  }
  // The program has had a signal at this time, after that many launches.
  void note_signal(Clock::time_point time, std::uint64_t launches) {
    signalled_ = time;
    launches_ = launches;
    first_launch_.reset();
  }
  void note_stop(Clock::time_point time) { stop_asked_ = time; }

  // Once it is time to look for them, the calls that began before the result are overdue.
  [[nodiscard]] std::optional<Clock::time_point> overdue_before(Clock::time_point now) const {
    return signalled_ && now - *signalled_ >= time_to_leave_call ? signalled_ : std::nullopt;
  }

  ProgramEvent event(ProgramState state, const Sight& sight) {
    using enum ProgramEvent;
    if (!signalled_ || !has_signal(state)) return nothing;
    if (sight.has_overdue_call) return stuck_in_call;
    if (state == ProgramState::stopping) return sight.now - stop_asked_ >= grace_ ? grace_passed : nothing;

    const bool has_launched = std::exchange(launches_, sight.launches) != sight.launches;
    if (has_launched && !first_launch_) first_launch_ = sight.now;
    const bool is_long_ago = sight.now - *signalled_ >= std::max(grace_, usual_grace);
    if (state == ProgramState::carrying_on)
      return is_long_ago && (has_launched || sight.is_within_launch) ? outlived_signal : nothing;
    const bool works_on = has_launched && sight.now - first_launch_.value_or(sight.now) > longest_last_step;
    return !sight.has_died && (works_on || sight.is_at_prompt || sight.was_ignoring || is_long_ago)
               ? carried_on
               : nothing;
  }

 private:
  Seconds grace_;
  std::optional<StopSignal> last_;
  std::optional<Clock::time_point> last_ctrl_c_;
  std::optional<Clock::time_point> signalled_;
  std::optional<Clock::time_point> first_launch_;
  Clock::time_point stop_asked_;
  std::uint64_t launches_ = 0;
};

}  // namespace stint
