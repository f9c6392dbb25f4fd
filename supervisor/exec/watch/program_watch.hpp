#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shared/journal/meeting_place.hpp"
#include "supervisor/exec/watch/signal_times.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Watches the signals and the processes of a program that has started, and says which events they amount to.
class ProgramWatch {
 public:
  // The references must outlive this.
  ProgramWatch(ProgramProcess& program, journal::MeetingPlace& place, Monitor& monitor, std::string name,
               Seconds grace)
      : program_(program), place_(place), monitor_(monitor), name_(std::move(name)), grace_(grace) {}

  // Returns whether the program has ended, with every process of it that Stint waits for. A daemon that has
  // nothing to do with OpenCL is left to itself, except by a stop.
  bool has_ended(ProgramState state, const std::function<bool()>& is_serving);
  ProgramEvent signal_event(ProgramState state, bool is_within_launch);
  [[nodiscard]] ProgramEvent end_event(ProgramState state, bool has_ended) const;
  // This is the ending of the program's first process.
  [[nodiscard]] const std::optional<ProgramEnding>& ending() const { return ending_; }

  // `state` is the one from before the signal.
  void pass_on_signal(ProgramState state, bool has_come);
  void ask_to_end();
  // A signal has ended a pause, so the program can react to it only from now on.
  void restart_clock() { clock_.note_signal(Clock::now(), place_.launches()); }
  // Ends a sentence about the program.
  [[nodiscard]] std::string why_killed(ProgramEvent event) const;

 private:
  void note_signal_time(Clock::time_point time);
  [[nodiscard]] bool is_stuck(Clock::time_point now);

  ProgramProcess& program_;
  journal::MeetingPlace& place_;
  Monitor& monitor_;
  std::string name_;
  Seconds grace_;
  SignalClock clock_{grace_};

  std::optional<StopSignal> signal_;
  // These two concern all signals since the program was last running.
  bool is_asked_to_end_ = false;
  bool was_ignoring_ = false;
  std::uint64_t ignored_signals_ = 0;
  Clock::time_point asked_for_ignored_;
  std::optional<bool> ignores_in_call_;

  std::optional<ProgramEnding> ending_;
  Clock::time_point ended_at_;
  Clock::time_point last_use_;  // The processes that the program has left were last found with OpenCL then.
  bool has_died_of_signal_ = false;
  bool told_of_children_ = false;
};

}  // namespace stint
